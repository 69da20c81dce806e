import * as z from 'zod';
import { isRequired, type Parameter } from '../../pipeline/parameters.ts';
import {
  listRepositories,
  listWorkspaces,
  type Repository,
  showRepository,
  showWorkspace,
  type WorkspaceView,
} from '../operations/workspaces.ts';
import { defineCall, json } from './definition.ts';
import { percentOf } from './job-shapes.ts';
import { listOf, pageOf, paging, time, timeOf } from './shapes.ts';

const repositoryShape = z
  .object({ name: z.string(), description: z.string(), owner: z.string(), workspaceCount: z.int() })
  .meta({ id: 'Repository' });

/** A repository is only a folder, so it has no description or owner. */
const toRepository = (repository: Repository) => ({ ...repository, description: '', owner: '' });

const workspaceShape = z
  .object({
    name: z.string(),
    title: z.string(),
    description: z.string(),
    type: z.literal('workspace'),
    repositoryName: z.string(),
    lastSaveDate: time.nullable(),
    totalRuns: z.int().describe('The ended jobs that the history holds. The averages are over those.'),
    totalFailures: z.int(),
    averageCpuPercent: z.number(),
    averageCpuTime: z.int(),
    averageElapsedTime: z.int(),
    averagePeakMemoryUsage: z.int(),
  })
  .meta({ id: 'Workspace' });

function toWorkspace({ repository, name, workspace, totals, savedAt }: WorkspaceView): z.output<typeof workspaceShape> {
  const { runs = 0, failures = 0, cpuTime = 0, elapsedTime = 0, peakMemoryUsage = 0 } = totals ?? {};
  const average = (sum: number) => Math.round(sum / Math.max(runs, 1));
  return {
    name,
    title: workspace.title ?? '',
    description: workspace.description ?? '',
    type: 'workspace',
    repositoryName: repository,
    lastSaveDate: timeOf(savedAt),
    totalRuns: runs,
    totalFailures: failures,
    averageCpuPercent: percentOf(cpuTime, elapsedTime),
    averageCpuTime: average(cpuTime),
    averageElapsedTime: average(elapsedTime),
    averagePeakMemoryUsage: average(peakMemoryUsage),
  };
}

const bound = z.custom<number | bigint>().meta({ type: 'number' });

const parameterShape = z
  .object({
    name: z.string(),
    type: z.enum(['text', 'number', 'checkbox', 'dropdown', 'datetime', 'file']).describe('How a form asks for it.'),
    valueType: z.string().describe('The type that the workspace declares.'),
    prompt: z.string(),
    description: z.string(),
    required: z.boolean(),
    defaultValue: z.unknown(),
    choices: z.array(z.unknown()).optional(),
    minimum: bound.optional(),
    maximum: bound.optional(),
  })
  .meta({ id: 'Parameter' });

type ParameterShape = z.output<typeof parameterShape>;

const controls: Partial<Record<Parameter['type'], ParameterShape['type']>> = {
  number: 'number',
  integer: 'number',
  boolean: 'checkbox',
  date: 'datetime',
  datetime: 'datetime',
  file: 'file',
};

function parametersOf({ workspace }: WorkspaceView): ParameterShape[] {
  return [...workspace.parameters].map(([name, parameter]) => {
    const { type, prompt = name, description = '', enum: choices, minimum, maximum } = parameter;
    return {
      name,
      type: choices ? 'dropdown' : (controls[type] ?? 'text'),
      valueType: type,
      prompt,
      description,
      required: isRequired(parameter),
      defaultValue: parameter.default ?? null,
      ...(choices && { choices }),
      ...(minimum !== undefined && { minimum }),
      ...(maximum !== undefined && { maximum }),
    };
  });
}

const oneWorkspace = { repository: z.string(), name: z.string().describe('It may end in `.fmw`.') };

export const workspaceCalls = [
  defineCall('GET /repositories', {
    id: 'listRepositories',
    summary: 'Lists the repositories',
    role: listRepositories.role,
    input: { filterString: z.string().default('').describe('A part of the name.'), ...paging },
    output: json(listOf(repositoryShape)),
    answer: (context, { filterString, ...page }) =>
      pageOf(listRepositories(context, filterString).map(toRepository), page),
  }),
  defineCall('GET /repositories/{name}', {
    id: 'getRepository',
    summary: 'Gives a repository',
    role: showRepository.role,
    input: { name: z.string() },
    output: json(repositoryShape),
    answer: (context, { name }) => toRepository(showRepository(context, name)),
  }),
  defineCall('GET /workspaces', {
    id: 'listWorkspaces',
    summary: 'Lists workspaces, with the averages of their runs',
    role: listWorkspaces.role,
    input: {
      repository: z.string().optional(),
      filterString: z.string().optional().describe('A part of the name, title or description.'),
      ...paging,
    },
    output: json(listOf(workspaceShape)),
    answer: async (context, { repository, filterString, ...page }) =>
      pageOf((await listWorkspaces(context, { repository, text: filterString })).map(toWorkspace), page),
  }),
  defineCall('GET /workspaces/{repository}/{name}', {
    id: 'getWorkspace',
    summary: 'Gives a workspace, with its parameters',
    role: showWorkspace.role,
    input: oneWorkspace,
    output: json(workspaceShape.extend({ parameters: z.array(parameterShape) })),
    async answer(context, { repository, name }) {
      const view = await showWorkspace(context, repository, name);
      return { ...toWorkspace(view), parameters: parametersOf(view) };
    },
  }),
  defineCall('GET /workspaces/{repository}/{name}/parameters', {
    id: 'listWorkspaceParameters',
    summary: "Lists a workspace's parameters",
    role: showWorkspace.role,
    input: oneWorkspace,
    output: json(z.array(parameterShape)),
    answer: (context, { repository, name }) => showWorkspace(context, repository, name).then(parametersOf),
  }),
];
