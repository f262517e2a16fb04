version: 1
ops:
  - {names: ["acc.{parallel,kernels,serial}", omp.target], regions: kernel}
  - {names: ["acc.{copyin,create,present,deviceptr,getdeviceptr,update_device,use_device}"], results: device}
  - {names: [acc.wait], unless: [{attribute: async}, {value: segment 1, type: ["*"]}], sync: wait}
  - names: ["acc.{copyout,update_host}"]
    unless: [{attribute: asyncOnly}, {attribute: asyncOperandsDeviceType}]
    sync: d2h-copy
  - names: ["omp.{target,target_data,target_update,target_exit_data}"]
    when: [{value: all, defined-by: [omp.map.info], attribute: map_type, is: ["*from*"]}]
    unless: [{attribute: nowait}]
    sync: d2h-copy
    hint: keep the data mapped, and add nowait
