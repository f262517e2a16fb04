// RUN: %opt %s -p 'builtin.module(trace-annotate-unpack)' --split-input-file --verify-diagnostics

func.func private @take(%c: !trace.collection) {
  // expected-error @+1 {{the unpack takes 2 elements, but the sequence holds 1}}
  %0:2 = trace.unpack_sequence %c : !trace.collection -> !trace.any, !trace.any
  return
}

func.func @count(%n: i64) {
  // expected-note @+1 {{the sequence is produced here}}
  %0 = trace.pack_sequence %n : i64 -> !trace.collection
  call @take(%0) : (!trace.collection) -> ()
  return
}

// -----

func.func @types(%x: tensor<3xf32, #trace.device<"cpu">>, %n: i32) {
  // expected-note @below {{the sequence is produced here}}
  %0 = trace.pack_sequence %x, %n : tensor<3xf32, #trace.device<"cpu">>, i32 -> !trace.collection
  // expected-error @+1 {{element #0 ('a') is unpacked as 'f32[4]', but the sequence holds 'cpu f32[3]'}}
  %1:2 = trace.unpack_sequence %0 as [a, b] : !trace.collection -> tensor<4xf32>, i32
  // expected-error @+1 {{element #0 is unpacked as 'cuda:0 f32[3]'}}
  %2:2 = trace.unpack_sequence %0 : !trace.collection -> tensor<3xf32, #trace.device<"cuda:0">>, i32
  // expected-error @+1 {{element #0 is unpacked as 'None'}}
  %3:2 = trace.unpack_sequence %0 : !trace.collection -> !trace.none, i32
  // expected-error @+1 {{element #1 is unpacked as 'i64', but the sequence holds 'i32'}}
  %4:2 = trace.unpack_sequence %0 : !trace.collection -> !trace.any, i64
  // Python's `_` takes anything.
  %5:2 = trace.unpack_sequence %0 as [_, b] : !trace.collection -> !trace.none, i32
  return
}

// -----

func.func @not_a_sequence() {
  // expected-note @+1 {{it is produced here}}
  %n = arith.constant 3 : i64
  %0 = trace.pack_sequence %n : i64 -> !trace.collection
  %1 = trace.unpack_sequence %0 : !trace.collection -> !trace.any
  // expected-error @+1 {{cannot unpack 'int 3', which is not a sequence}}
  %2 = trace.unpack_sequence %1 : !trace.any -> !trace.any
  return
}
