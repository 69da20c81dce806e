function init()
  wrk.method = os.getenv("BENCH_METHOD")
  wrk.body = os.getenv("BENCH_BODY")

  -- Defining `request` makes wrk call Lua for every request, so only a list of paths does.
  local paths = os.getenv("BENCH_PATHS_FILE")
  if paths then
    local requests, sent = {}, 0
    for path in io.lines(paths) do
      requests[#requests + 1] = wrk.format(nil, path)
    end
    request = function()
      sent = sent + 1
      return requests[sent % #requests + 1]
    end
  end
end

function done(summary)
  local errors = summary.errors
  io.write(string.format(
    '{"requests":%d,"microseconds":%d,"badStatuses":%d,"socketErrors":%d}\n',
    summary.requests, summary.duration, errors.status, errors.connect + errors.read + errors.write + errors.timeout
  ))
end
