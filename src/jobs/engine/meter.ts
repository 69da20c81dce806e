export interface Usage {
  cpuTime: number;
  peakMemoryUsage: number;
}

/** Shares the engine's CPU time out among its jobs, and follows its resident size while each runs. */
export class Meter {
  readonly #sampled: () => number;
  readonly #open = new Set<Usage>();
  #microseconds = 0;
  #highWater = process.resourceUsage().maxRSS;
  #resident = process.memoryUsage.rss();

  /** Asking the system for the resident size costs as much as a small job, so `sampled` tells it now and then. */
  constructor(sampled: () => number) {
    this.#sampled = sampled;
  }

  open(): Usage {
    // What the engine used while it waited, or took in the job, is nobody's.
    this.#read();
    const usage = { cpuTime: 0, peakMemoryUsage: this.#resident };
    this.#open.add(usage);
    return usage;
  }

  charge(usage: Usage): void {
    usage.cpuTime += this.#read();
  }

  close(usage: Usage): void {
    this.charge(usage);
    this.#open.delete(usage);
  }

  /** The milliseconds of CPU time since the last reading. */
  #read(): number {
    const { userCPUTime, systemCPUTime, maxRSS } = process.resourceUsage();
    const used = userCPUTime + systemCPUTime - this.#microseconds;
    this.#microseconds += used;

    const sampled = this.#sampled();
    // A new high-water mark catches a peak that fell between samples.
    const peak = Math.max(sampled, maxRSS > this.#highWater ? maxRSS * 1024 : 0);
    this.#highWater = maxRSS;
    if (sampled > 0) this.#resident = process.memoryUsage.rss();
    if (peak > 0) for (const usage of this.#open) usage.peakMemoryUsage = Math.max(usage.peakMemoryUsage, peak);
    return used / 1000;
  }
}
