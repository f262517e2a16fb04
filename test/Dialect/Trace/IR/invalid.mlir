// RUN: %opt %s --split-input-file --verify-diagnostics

func.func @unpack_count(%t: tuple<i32, f32>) {
  // expected-error @+1 {{has 1 results, but 'tuple<i32, f32>' has 2 elements}}
  %0 = trace.unpack_sequence %t : tuple<i32, f32> -> i32
  return
}

// -----

func.func @unpack_type(%t: tuple<i32, f32>) {
  // expected-error @+1 {{result #1 has type 'f64', but that element of the tuple has type 'f32'}}
  %0:2 = trace.unpack_sequence %t : tuple<i32, f32> -> i32, f64
  return
}

// -----

func.func @unpack_tensor(%t: tensor<2xf32>) {
  // expected-error @+1 {{operand #0 must be}}
  %0 = trace.unpack_sequence %t : tensor<2xf32> -> f32
  return
}

// -----

func.func @element_types(%c: !trace.collection) {
  // expected-error @+1 {{'element_types' has 2 entries for 1 results}}
  %0 = trace.unpack_sequence %c : !trace.collection -> i64 element_types = ["a", "b"]
  return
}

// -----

func.func @variables(%c: !trace.collection) {
  // expected-error @+1 {{'variables' has 2 entries for 1 results}}
  %0 = trace.unpack_sequence %c as [a, b] : !trace.collection -> i64
  return
}

// -----

func.func @pack_type(%n: i32) {
  // expected-error @+1 {{operand #0 has type 'i32', but that element of the tuple has type 'f32'}}
  %0 = trace.pack_sequence %n : i32 -> tuple<f32>
  return
}

// -----

func.func @pre_with_results(%n: i32) {
  // expected-error @+1 {{cannot observe results before its op has run}}
  trace.debug pre "p" of "a.b" results(%n) : i32
  return
}

// -----

// expected-error @+1 {{must have a name}}
trace.debug pre "" of "a.b"

// -----

func.func @probe_types(%n: i32) {
  // expected-error @+1 {{expected one type for each of the results}}
  trace.debug post "p" of "a.b" results(%n) operands(%n) : i32, i32
  return
}

// -----

// expected-error @+1 {{cannot have 2 results among 0 values}}
"trace.debug"() <{name = "p", target = "a.b", phase = #trace<phase post>, num_outputs = 2 : i32}> : () -> ()

// -----

// expected-error @+1 {{'arguments' holds 1 values for 0 operands}}
"trace.symbol"() <{callee = "f", arguments = [#trace.value]}> ({}) : () -> ()

// -----

// expected-error @+1 {{'targets' holds 2 variables for 1 results}}
%0 = trace.symbol "f"() as (a, b) : () -> i64

// -----

// expected-error @+1 {{'targets' must be variables, or tuples and lists of them, but got "a"}}
%0 = "trace.symbol"() <{callee = "f", targets = "a"}> ({}) : () -> i64

// -----

func.func @yield_type(%n: i32) {
  // expected-error @+1 {{returns ('i64'), but its decomposition yields ('i32')}}
  %0 = trace.symbol "f"() : () -> i64 {
    // expected-note @+1 {{the decomposition ends here}}
    trace.yield %n : i32
  }
  return
}

// -----

// expected-error @+1 {{expected a value for each key, but got 1 items}}
%0 = trace.literal(<#trace.dict<["k"]>>) : () -> !trace.any

// -----

func.func @placement() {
  %0 = trace.literal(1) : () -> i64
  // expected-error @+1 {{'trace.placement' must be "host" or "device", but got "gpu"}}
  %1 = arith.constant {trace.placement = "gpu"} 1 : i32
  return
}

// -----

%0 = trace.literal(1) : () -> i64
// expected-error @+1 {{unknown attribute 'trace.forwards'}}
func.func private @typo() attributes {trace.forwards = @f}

// -----

// expected-error @+1 {{expected the name of a device}}
func.func private @device(tensor<f32, #trace.device<"">>)

// -----

// expected-error @+1 {{'trace.forward' must name a function, but got @absent}}
func.func private @backward(!trace.any, !trace.any) attributes {trace.forward = @absent}
