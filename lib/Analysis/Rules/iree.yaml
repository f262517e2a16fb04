# IREE's flow, stream, hal and util dialects, which share their types.
version: 1
dialects: ["{flow,stream,hal,util}", "{hal_*,iree_*,io_parameters}"]
types:
  - names: ["!hal.{buffer,buffer_view,fence}", "!stream.timepoint"]
    holds: tensor
  - {names: ["!stream.resource<*"], holds: tensor}
ops:
  - names: ["{flow,stream}.tensor.constant", "util.{buffer.constant,null}"]
    probe: false
  - {names: ["hal.{buffer,buffer_view}.assert", util.status.check_ok], probe: false}
  - names:
      - "flow.dispatch.{workgroups,region}"
      - "{flow,stream,hal}.executable"
      - "stream.{async,cmd}.execute"
    regions: kernel
    results: device
  - names:
      - "{flow,stream.tensor,stream.async}.dispatch"
      - "{flow,stream.async,stream.cmd}.call"
      - "stream.resource.{alloc,alloca}"
    results: device
  - {names: ["util.global.{load,store}"], global: global}
  - names: [util.global.load]
    when: [{value: results, type: ["tensor<*", "!stream.resource<*"]}]
    results: device

  - names: [flow.tensor.load, stream.tensor.load, stream.async.load]
    sync: scalar-read
    device: [0]
  - {names: ["{flow,stream}.tensor.trace", hal.buffer_view.trace], sync: print, device: [all]}

  # Once work is scheduled, the wait is the sync. The load after it reads
  # memory that is already staged.
  - names: [stream.timepoint.await, hal.fence.await]
    sync: wait
    hint: check the flow stage, which shows whether a read makes IREE wait here
  - names: [stream.resource.load, hal.buffer.load]
    unless:
      - {value: 0, defined-by: [stream.timepoint.await]}
      - {after: [hal.fence.await, stream.timepoint.await]}
    sync: scalar-read
    device: [0]

  - names: ["flow.tensor.{empty,splat,reshape,slice}"]
    uses: dynamic-shape
    operands: ["1.."]
  - {names: [flow.tensor.empty], uses: dynamic-shape, operands: [0]}
  - {names: [flow.dispatch], uses: dynamic-shape, operands: [segment 0, segment 2, segment 3]}
