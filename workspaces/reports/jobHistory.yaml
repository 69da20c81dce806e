# yaml-language-server: $schema=../../.schemas/workspace.json
description: Charts the workspaces whose jobs used the most CPU and memory in the last 7 days
parameters:
  SamplingRate: { type: integer, default: 10, minimum: 1, maximum: 50, prompt: How many workspaces each chart shows }
steps:
  - call: reports/endedJobs
  - filter: row.timeFinished >= addTime(job.timeStarted, '-7d')
  - set:
      name: ${{ row.repository }}/${{ row.workspace }}
      megabytes: ${{ row.peakMemoryUsage / 2 ** 20 }}
  - id: means
    aggregate:
      by: name
      fields:
        jobs: { count: "*" }
        cpuTime: { mean: cpuTime }
        cpuPercent: { mean: cpuPercent }
        megabytes: { mean: megabytes }

  - sort: [-cpuTime, name]
  - id: topCpuTime
    limit: ${{ params.SamplingRate }}

  - from: means
    sort: [-cpuPercent, name]
  - id: topCpuPercent
    limit: ${{ params.SamplingRate }}

  - from: means
    sort: [-megabytes, name]
  - id: topMemory
    limit: ${{ params.SamplingRate }}

  - from: means
    report:
      path: data/reports/job-history.html
      title: Job history
      content:
        - heading: >-
            Top ${{ params.SamplingRate }} workspaces,
            ${{ formatTime(addTime(job.timeStarted, '-7d'), 'd MMM yyyy') }} to
            ${{ formatTime(job.timeStarted, 'd MMM yyyy') }}
        - text: >-
            Jobs that ended: ${{ formatNumber(sum(rows.map(workspace => workspace.jobs))) }}.
            Workspaces: ${{ rows.length }}.
        - from: topCpuTime
          bar: { title: Mean CPU time, x: name, y: { cpuTime: Milliseconds } }
        - from: topCpuPercent
          bar: { title: Mean CPU use, x: name, y: { cpuPercent: Percent of one core } }
        - from: topMemory
          bar: { title: Mean peak memory, x: name, y: { megabytes: MB } }
