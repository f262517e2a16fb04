version: 1
dialects: [stablehlo, mhlo, chlo, sdy]
ops:
  - {names: ["{stablehlo,mhlo,chlo,sdy}.constant"], probe: false}
  - names:
      - "{stablehlo,mhlo}.{reduce,reduce_window,scatter,select_and_scatter}"
      - "{stablehlo,mhlo}.{sort,map,all_reduce,reduce_scatter}"
    regions: elementwise
  - {names: ["{stablehlo,mhlo}.while"], regions: loop}
  - {names: ["{stablehlo,mhlo}.{if,case}"], regions: branch}
  - {names: [sdy.manual_computation], regions: shards}
  - {names: ["{stablehlo,mhlo}.get_dimension_size"], results: host}

  - names: ["{stablehlo,mhlo}.custom_call"]
    when: [{attribute: call_target_name, is: [shape_assertion]}]
    probe: false
  - names: ["{stablehlo,mhlo}.custom_call"]
    when: [{attribute: call_target_name, is: ["xla_*python_*callback"]}]
    sync: callback
  - names: ["{stablehlo,mhlo}.send"]
    when: [{attribute: is_host_transfer, is: ["true"]}]
    sync: d2h-copy
  - names: ["{stablehlo,mhlo}.recv"]
    when: [{attribute: is_host_transfer, is: ["true"]}]
    sync: h2d-copy
  - {names: ["{stablehlo,mhlo}.outfeed"], sync: d2h-copy}
  - {names: ["{stablehlo,mhlo}.infeed"], sync: h2d-copy}
  - {names: ["{stablehlo,mhlo}.{recv,infeed}"], results: device}

  - {names: ["{stablehlo,mhlo}.dynamic_iota"], sync: dynamic-shape, device: [0]}
  - names: ["{stablehlo,mhlo}.{dynamic_reshape,dynamic_broadcast_in_dim}"]
    sync: dynamic-shape
    device: [1]
  - names: ["{stablehlo,mhlo}.dynamic_pad"]
    sync: dynamic-shape
    device: ["2.."]
  - names: ["{stablehlo,mhlo}.real_dynamic_slice"]
    sync: dynamic-shape
    device: ["1.."]

  - names: ["{stablehlo,mhlo}.{dynamic_gather,dynamic_conv}"]
    sync: dynamic-shape
    device: [2]

  # On a GPU these solvers do some or all of their work on the host. A program that was
  # lowered for a CPU has LAPACK's names for them.
  - names: ["{stablehlo,mhlo}.custom_call"]
    when:
      - attribute: call_target_name
        is:
          - "{cu,hip}hybrid_*"
          - cusolver_geev_ffi
          - "lapack_{s,d,c,z}{geev,geqp3}_ffi"
          - HostExecute
    sync: callback
    device: [all]
    hint: use a decomposition that runs on the device, such as eigh, or QR with no pivoting
  - names: [func.call, "{stablehlo,mhlo}.*"]
    when: [{attribute: mhlo.frontend_attributes, is: ["*_xla_compute_type = \"host\"*"]}]
    unless: [{attribute: call_target_name, is: [annotate_device_placement]}]
    sync: callback
    device: [all]
    hint: leave the computation on the device, unless its operands live in the host's memory

  # Where XLA cannot write to the other GPUs' memory, the host hands the sizes to NCCL.
  - names: ["{stablehlo,mhlo}.custom_call"]
    when: [{attribute: call_target_name, is: [ragged_all_to_all]}]
    case: no-peer-access
    sync: dynamic-shape
    device: ["2.."]
    hint: pad the parts to one size, and use all_to_all

  # XLA's GPU back end fetches these predicates, except that of a loop which counts
  # to a bound that the host knows.
  - names: ["{stablehlo,mhlo}.{if,case}"]
    case: xla-control-flow
    sync: branch
    device: [0]
  - names: ["{stablehlo,mhlo}.while"]
    case: xla-control-flow
    sync: loop-bound
    device: [yield 0]
  - names: ["{stablehlo,mhlo}.while"]
    unless: [{counted: true}]
    case: xla-control-flow
    sync: loop-bound

  - names: ["{stablehlo,mhlo}.custom_call"]
    when:
      - {attribute: call_target_name, is: [annotate_device_placement]}
      - {attribute: mhlo.frontend_attributes, is: ["*_host\"*"]}
    case: offload
    sync: d2h-copy
  - names: ["{stablehlo,mhlo}.custom_call"]
    when: [{attribute: call_target_name, is: [annotate_device_placement]}]
    case: offload
    sync: h2d-copy
