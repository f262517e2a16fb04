// RUN: sonde check %s | FileCheck %s
// CHECK: 0 host syncs
// RUN: %marks %s --external-results=device \
// RUN:   --cases=blocking-launch,pageable-copy,shared-memory,host-store,xla-control-flow

// RUN: not sonde check %s --cases=tpu 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// UNKNOWN: error: unknown case 'tpu'; the cases are {{.*}}blocking-launch

func.func private @external() -> tensor<f32>

func.func @upstream(%host: memref<f32>, %x: tensor<f32>, %value: f32) {
  %shared = gpu.alloc host_shared () : memref<f32> // SYNC wait
  %0 = memref.load %shared[] : memref<f32> // SYNC scalar-read
  %t0 = gpu.wait async
  %device, %t1 = gpu.alloc async [%t0] () : memref<f32>
  %t2 = gpu.memcpy async [%t1] %host, %device : memref<f32>, memref<f32> // SYNC d2h-copy
  memref.store %value, %device[] : memref<f32> // SYNC h2d-copy
  %1 = tensor.insert %value into %x[] : tensor<f32> // SYNC h2d-copy
  %2 = call @external() : () -> tensor<f32>
  %3 = tensor.extract %2[] : tensor<f32> // SYNC scalar-read
  return
}

!i = tensor<i32>
func.func @xla(%x: !i) {
  %zero = "stablehlo.constant"() <{value = dense<0> : !i}> : () -> !i
  %one = "stablehlo.constant"() <{value = dense<1> : !i}> : () -> !i
  %known_trips:2 = "stablehlo.while"(%zero, %x) ({
  ^bb0(%n: !i, %state: !i):
    %0 = "stablehlo.compare"(%n, %zero) : (!i, !i) -> tensor<i1>
    "stablehlo.return"(%0) : (tensor<i1>) -> ()
  }, {
  ^bb0(%n: !i, %state: !i):
    %next = "stablehlo.add"(%n, %one) : (!i, !i) -> !i
    "stablehlo.return"(%next, %state) : (!i, !i) -> ()
  }) : (!i, !i) -> (!i, !i)
  %unknown_trips:2 = "stablehlo.while"(%zero, %x) ({ // SYNC loop-bound
  ^bb0(%n: !i, %state: !i):
    %0 = "stablehlo.compare"(%n, %zero) : (!i, !i) -> tensor<i1>
    "stablehlo.return"(%0) : (tensor<i1>) -> ()
  }, {
  ^bb0(%n: !i, %state: !i):
    "stablehlo.return"(%state, %n) : (!i, !i) -> ()
  }) : (!i, !i) -> (!i, !i)
  "stablehlo.case"(%x) ({ // SYNC branch
    "stablehlo.return"() : () -> ()
  }) : (!i) -> ()
  return
}
