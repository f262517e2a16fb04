// In sonde-embed-test, a cast implements HostSyncOpInterface by its attributes.
// RUN: sonde-embed-test %s | FileCheck %s --implicit-check-not="line " --implicit-check-not=debug_pre

!t = tensor<f32>
func.func @host(%x: !t) {
  // CHECK: line [[@LINE+1]]: d2h-copy of tensor<f32>
  %0 = builtin.unrealized_conversion_cast %x : !t to !t {sync = "d2h-copy", results = "host"}
  %1 = builtin.unrealized_conversion_cast %0, %x : !t, !t to f32 {sync = "scalar-read"}
  %2 = builtin.unrealized_conversion_cast to !t {results = "device", constant}
  // CHECK: line [[@LINE+1]]: scalar-read of tensor<f32>
  %3 = builtin.unrealized_conversion_cast %2 : !t to f32 {sync = "scalar-read"}
  // CHECK: line [[@LINE+1]]: h2d-copy of tensor<f32>
  %4 = builtin.unrealized_conversion_cast %0 : !t to !t {sync = "h2d-copy"}
  %5 = builtin.unrealized_conversion_cast %x : !t to !t {sync = "h2d-copy"}
  return
}

func.func @device(%x: !t) attributes {kernel} {
  %0 = builtin.unrealized_conversion_cast %x : !t to f32 {sync = "scalar-read"}
  return
}

// CHECK-COUNT-5: debug_post_builtin_unrealized_conversion_cast
// CHECK-NOT: debug_post
