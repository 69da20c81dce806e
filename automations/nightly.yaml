# yaml-language-server: $schema=../.schemas/automation.json
description: Writes the job history report each night, to data/reports/job-history.html

triggers:
  night:
    schedule: { cron: "0 2 * * *", timezone: Europe/Berlin }

actions:
  report:
    from: night
    run: reports/jobHistory
    with: { SamplingRate: 10 }
