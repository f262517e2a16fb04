// None of these reads may be touched.
// RUN: %opt %s -o %t && %opt %s -p 'builtin.module(trace-reduce-host-sync{max-arm-ops=2})' | diff %t -

func.func private @log(f32)

func.func @also_needed_on_the_host(%x: tensor<f32>) -> tensor<2xf32> {
  %0 = tensor.extract %x[] : tensor<f32>
  call @log(%0) : (f32) -> ()
  %1 = tensor.splat %0 : tensor<2xf32>
  return %1 : tensor<2xf32>
}

func.func @waived(%x: tensor<f32>) -> tensor<2xf32> {
  %0 = tensor.extract %x[] {trace.allow_sync = "once"} : tensor<f32>
  %1 = tensor.splat %0 : tensor<2xf32>
  return %1 : tensor<2xf32>
}

func.func @splat_is_read_later(%x: tensor<f32>, %i: index) -> f32 {
  %0 = tensor.extract %x[] : tensor<f32>
  %1 = tensor.splat %0 : tensor<2xf32>
  %2 = math.exp %1 : tensor<2xf32>
  %3 = tensor.extract %2[%i] : tensor<2xf32>
  return %3 : f32
}

func.func @sets_a_size(%x: tensor<index>, %fill: f32) -> tensor<?xf32> {
  %0 = tensor.extract %x[] : tensor<index>
  %1 = tensor.splat %fill[%0] : tensor<?xf32>
  return %1 : tensor<?xf32>
}

func.func @captured(%x: tensor<f32>) -> tensor<2xf32> {
  %0 = tensor.extract %x[] : tensor<f32>
  %1 = tensor.generate {
  ^bb0(%i: index):
    %2 = arith.negf %0 : f32
    tensor.yield %2 : f32
  } : tensor<2xf32>
  return %1 : tensor<2xf32>
}

func.func @arms(%flag: tensor<i1>, %x: tensor<2xi32>, %any: tensor<?xi32>, %i: index,
                %f: f32) -> (tensor<2xi32>, tensor<?xi32>, tensor<1xi32>, tensor<2xi32>) {
  %0 = tensor.extract %flag[] : tensor<i1>
  %may_divide_by_zero = scf.if %0 -> tensor<2xi32> {
    %q = arith.divsi %x, %x : tensor<2xi32>
    scf.yield %q : tensor<2xi32>
  } else {
    scf.yield %x : tensor<2xi32>
  }
  %1 = tensor.extract %flag[] : tensor<i1>
  %cast = tensor.cast %x : tensor<2xi32> to tensor<?xi32>
  %sizes_may_differ = scf.if %1 -> tensor<?xi32> {
    scf.yield %any : tensor<?xi32>
  } else {
    scf.yield %cast : tensor<?xi32>
  }
  %2 = tensor.extract %flag[] : tensor<i1>
  %may_be_out_of_bounds = scf.if %2 -> tensor<1xi32> {
    %s = tensor.extract_slice %x[%i] [1] [1] : tensor<2xi32> to tensor<1xi32>
    scf.yield %s : tensor<1xi32>
  } else {
    %zero = arith.constant dense<0> : tensor<1xi32>
    scf.yield %zero : tensor<1xi32>
  }
  %3 = tensor.extract %flag[] : tensor<i1>
  scf.if %3 {
    func.call @log(%f) : (f32) -> ()
  }
  %4 = tensor.extract %flag[] : tensor<i1>
  %too_costly = scf.if %4 -> tensor<2xi32> {
    %a = arith.muli %x, %x : tensor<2xi32>
    %b = arith.muli %a, %a : tensor<2xi32>
    %c = arith.muli %b, %b : tensor<2xi32>
    scf.yield %c : tensor<2xi32>
  } else {
    scf.yield %x : tensor<2xi32>
  }
  return %may_divide_by_zero, %sizes_may_differ, %may_be_out_of_bounds, %too_costly
      : tensor<2xi32>, tensor<?xi32>, tensor<1xi32>, tensor<2xi32>
}

func.func @sum_is_logged_in_the_loop(%x: tensor<f32>, %n: index, %start: f32) -> f32 {
  %0 = scf.for %i = %n to %n step %n iter_args(%total = %start) -> f32 {
    func.call @log(%total) : (f32) -> ()
    %1 = tensor.extract %x[] : tensor<f32>
    %2 = arith.addf %total, %1 : f32
    scf.yield %2 : f32
  }
  return %0 : f32
}

func.func @yielded_by_a_host_branch(%x: tensor<f32>, %flag: i1, %other: f32) -> f32 {
  %0 = scf.if %flag -> f32 {
    %1 = tensor.extract %x[] : tensor<f32>
    scf.yield %1 : f32
  } else {
    scf.yield %other : f32
  }
  return %0 : f32
}

func.func @guarded_remainder(%divisor: tensor<i32>, %x: tensor<i32>) -> tensor<i32> {
  %zero = arith.constant 0 : i32
  %0 = tensor.extract %divisor[] : tensor<i32>
  %1 = arith.cmpi ne, %0, %zero : i32
  %2 = scf.if %1 -> tensor<i32> {
    %3 = arith.remsi %x, %divisor : tensor<i32>
    scf.yield %3 : tensor<i32>
  } else {
    scf.yield %x : tensor<i32>
  }
  return %2 : tensor<i32>
}

func.func @would_become_two_reads(%x: tensor<f32>, %n: index, %start: f32) -> (f32, f32) {
  %0:2 = scf.for %i = %n to %n step %n iter_args(%sum = %start, %max = %start) -> (f32, f32) {
    %1 = tensor.extract %x[] : tensor<f32>
    %2 = arith.addf %sum, %1 : f32
    %3 = arith.maximumf %max, %1 : f32
    scf.yield %2, %3 : f32, f32
  }
  return %0#0, %0#1 : f32, f32
}

func.func @waived_or_stated(%x: tensor<f32>) -> (tensor<2xf32>, tensor<2xf32>) {
  %0 = tensor.extract %x[] : tensor<f32> // sonde: allow(once)
  %1 = tensor.splat %0 : tensor<2xf32>
  %2 = tensor.extract %x[] : tensor<f32>
  %3 = tensor.splat %2 {trace.placement = "host"} : tensor<2xf32>
  return %1, %3 : tensor<2xf32>, tensor<2xf32>
}
