// A read that only a probe needs runs only if its index is valid.

// RUN: sonde-opt %s --trace-guard-unused | FileCheck %s
// CHECK: %[[VALID:.*]] = arith.cmpi ult, %arg1, %c8
// CHECK: %[[READ:.*]] = scf.if %[[VALID]]
// CHECK-NEXT: tensor.extract
// CHECK: call @sonde_probe_1(%[[READ]])

func.func private @sonde_probe_1(f32)
func.func @f(%x: tensor<8xf32>, %i: index) {
  %0 = tensor.extract %x[%i] : tensor<8xf32>
  call @sonde_probe_1(%0) : (f32) -> ()
  return
}
