// RUN: %opt %s -p 'builtin.module(trace-reduce-host-sync)' -o %t.mlir
// RUN: FileCheck %s < %t.mlir
// RUN: sonde check %s | FileCheck %s --check-prefix=BEFORE
// RUN: sonde check %t.mlir | FileCheck %s --check-prefix=AFTER --implicit-check-not="in a loop"
// BEFORE: 8 host syncs in 1 file
// AFTER: 1 host sync in 1 file

// The program prints the bits of its results, which must not change.
// RUN: %to-llvm %s | %run > %t.before
// RUN: %to-llvm %t.mlir | %run | diff %t.before -
// RUN: count 14 < %t.before

// CHECK-LABEL: func.func @normalize
// CHECK-NOT: tensor.extract{{ }}
// CHECK: linalg.broadcast
// CHECK-NOT: tensor.extract{{ }}
func.func @normalize(%x: tensor<?xf32>, %scale: f32) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %size = tensor.dim %x, %c0 : tensor<?xf32>
  %a = tensor.extract %x[%c0] : tensor<?xf32>
  %b = tensor.extract %x[%c1] : tensor<?xf32>
  %sum = arith.addf %a, %b : f32
  %ratio = arith.divf %scale, %sum : f32
  %wide = tensor.splat %ratio[%size] : tensor<?xf32>
  %filled = linalg.fill ins(%a : f32) outs(%x : tensor<?xf32>) -> tensor<?xf32>
  %0 = arith.mulf %filled, %wide : tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: func.func @clip
// CHECK-NOT: {{scf.if|tensor.extract }}
// CHECK: arith.select %{{.*}} : tensor<2xi1>, tensor<2xf32>
func.func @clip(%grad: tensor<2xf32>, %limit: f32) -> tensor<2xf32> {
  %c0 = arith.constant 0 : index
  %norm = tensor.extract %grad[%c0] : tensor<2xf32>
  %too_big = arith.cmpf ogt, %norm, %limit : f32
  %0 = scf.if %too_big -> tensor<2xf32> {
    %ratio = arith.divf %limit, %norm : f32
    %scale = tensor.splat %ratio : tensor<2xf32>
    %scaled = arith.mulf %grad, %scale : tensor<2xf32>
    scf.yield %scaled : tensor<2xf32>
  } else {
    scf.yield %grad : tensor<2xf32>
  }
  return %0 : tensor<2xf32>
}

// CHECK-LABEL: func.func @scalar_branch
// CHECK-NOT: {{scf.if|tensor.extract }}
// CHECK: arith.select %{{.*}} : tensor<i1>, tensor<f32>
func.func @scalar_branch(%x: tensor<2xf32>, %limit: f32) -> tensor<2xf32> {
  %c1 = arith.constant 1 : index
  %value = tensor.extract %x[%c1] : tensor<2xf32>
  %low = arith.cmpf olt, %value, %limit : f32
  %picked = scf.if %low -> f32 {
    scf.yield %value : f32
  } else {
    %negated = arith.negf %limit : f32
    scf.yield %negated : f32
  }
  %0 = tensor.splat %picked : tensor<2xf32>
  return %0 : tensor<2xf32>
}

// CHECK-LABEL: func.func @total
// CHECK-NOT: tensor.extract{{ }}
// CHECK: %[[TOTAL:.*]] = scf.for {{.*}} -> (tensor<f32>)
// CHECK-NOT: tensor.extract{{ }}
// CHECK: %[[READ:.*]] = tensor.extract %[[TOTAL]][]
// CHECK-NEXT: return %[[READ]]
func.func @total(%x: tensor<2xf32>, %epochs: index) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %start = arith.constant 0.1 : f32
  %0 = scf.for %e = %c0 to %epochs step %c1 iter_args(%outer = %start) -> f32 {
    %1 = scf.for %i = %c0 to %c2 step %c1 iter_args(%inner = %outer) -> f32 {
      %loss = tensor.extract %x[%i] : tensor<2xf32>
      %again = tensor.extract %x[%c0] : tensor<2xf32>
      %product = arith.mulf %loss, %again : f32
      %sum = arith.addf %product, %inner : f32
      scf.yield %sum : f32
    }
    scf.yield %1 : f32
  }
  return %0 : f32
}

// CHECK-LABEL: func.func @counter
// CHECK-NOT: tensor.extract{{ }}
// CHECK: return
func.func @counter(%x: tensor<i32>) -> tensor<2xf32> {
  %0 = tensor.extract %x[] : tensor<i32>
  %1 = arith.sitofp %0 : i32 to f32
  %2 = tensor.splat %1 : tensor<2xf32>
  return %2 : tensor<2xf32>
}

// A read that is out of bounds, but never runs, must still verify.
// CHECK-LABEL: func.func @empty
// CHECK: tensor.extract_slice %arg0[%c0]
func.func @empty(%x: tensor<0xf32>) -> tensor<2xf32> {
  %c0 = arith.constant 0 : index
  %0 = tensor.extract %x[%c0] : tensor<0xf32>
  %1 = tensor.splat %0 : tensor<2xf32>
  return %1 : tensor<2xf32>
}

func.func private @printBits(%x: tensor<2xf32>) attributes {trace.allow_sync = "the test's output"} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %bits = arith.bitcast %x : tensor<2xf32> to tensor<2xi32>
  %a = tensor.extract %bits[%c0] : tensor<2xi32>
  %b = tensor.extract %bits[%c1] : tensor<2xi32>
  vector.print %a : i32
  vector.print %b : i32
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c7 = arith.constant 7 : index
  %one = arith.constant 1.0 : f32
  %three = arith.constant dense<3> : tensor<i32>
  %big = arith.constant {trace.placement = "device"} dense<[3.3, 0.7]> : tensor<2xf32>
  // The arm that is not taken divides by this zero.
  %zero = arith.constant dense<[0.0, 9.0]> : tensor<2xf32>
  %any = tensor.cast %big : tensor<2xf32> to tensor<?xf32>
  %0 = call @normalize(%any, %one) : (tensor<?xf32>, f32) -> tensor<?xf32>
  %1 = tensor.cast %0 : tensor<?xf32> to tensor<2xf32>
  %2 = call @clip(%big, %one) : (tensor<2xf32>, f32) -> tensor<2xf32>
  %3 = call @clip(%zero, %one) : (tensor<2xf32>, f32) -> tensor<2xf32>
  %4 = call @scalar_branch(%big, %one) : (tensor<2xf32>, f32) -> tensor<2xf32>
  %5 = call @scalar_branch(%zero, %one) : (tensor<2xf32>, f32) -> tensor<2xf32>
  %6 = call @total(%big, %c7) : (tensor<2xf32>, index) -> f32
  %7 = call @total(%big, %c0) : (tensor<2xf32>, index) -> f32
  %8 = tensor.from_elements %6, %7 : tensor<2xf32>
  %9 = call @counter(%three) : (tensor<i32>) -> tensor<2xf32>
  call @printBits(%1) : (tensor<2xf32>) -> ()
  call @printBits(%2) : (tensor<2xf32>) -> ()
  call @printBits(%3) : (tensor<2xf32>) -> ()
  call @printBits(%4) : (tensor<2xf32>) -> ()
  call @printBits(%5) : (tensor<2xf32>) -> ()
  call @printBits(%8) : (tensor<2xf32>) -> ()
  call @printBits(%9) : (tensor<2xf32>) -> ()
  return
}
