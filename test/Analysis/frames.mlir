// RUN: sonde check %s --library-paths=vendor/ | FileCheck %s --implicit-check-not=warning

// CHECK: model.py:12:3: warning:
// CHECK-NEXT: site-packages/torch/nn/utils.py:5:1: note: frame #0 in 'clip'
// CHECK-NEXT: vendor/optim.py:8:1: note: frame #1{{$}}
// CHECK-NEXT: model.py:12:3: note: frame #2 in 'step'
// CHECK-NEXT: train.py:40:1: note: frame #3
func.func @stack(%x: tensor<f32>) {
  %0 = tensor.extract %x[] : tensor<f32> loc("aten::item"(
      callsite("clip"("site-packages/torch/nn/utils.py":5:1) at
      callsite("vendor/optim.py":8:1 at
      callsite("step"("model.py":12:3) at "train.py":40:1)))))
  call @library(%x) : (tensor<f32>) -> () loc("model.py":20:1)
  return
}

// CHECK: model.py:20:1: warning:
func.func private @library(%x: tensor<f32>) {
  %0 = tensor.extract %x[] : tensor<f32> loc("site-packages/torch/f.py":1:1)
  return
}

// CHECK: warning: host sync (scalar-read): {{.*}}, in 'nowhere'
func.func @nowhere(%x: tensor<f32>) {
  %0 = tensor.extract %x[] : tensor<f32> loc(unknown)
  return
}
