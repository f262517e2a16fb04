// RUN: %opt %s -p 'builtin.module(inline, canonicalize)' | FileCheck %s

// CHECK-LABEL: @unpack_of_pack
// CHECK-NEXT: return %arg1, %arg0
func.func @unpack_of_pack(%a: i32, %b: f32) -> (f32, i32) {
  %inner = trace.pack_sequence %a, %b : i32, f32 -> tuple<i32, f32>
  %outer = trace.pack_sequence %inner : tuple<i32, f32> -> !trace.collection
  %0 = trace.unpack_sequence %outer : !trace.collection -> tuple<i32, f32>
  %1:2 = trace.unpack_sequence %0 : tuple<i32, f32> -> i32, f32
  return %1#1, %1#0 : f32, i32
}

// CHECK-LABEL: @other_types
// CHECK-COUNT-2: trace.unpack_sequence
func.func @other_types(%a: i32) -> (!trace.any, i32) {
  %pack = trace.pack_sequence %a : i32 -> !trace.collection
  %0 = trace.unpack_sequence %pack : !trace.collection -> !trace.any
  %1:2 = trace.unpack_sequence %pack : !trace.collection -> i32, i32
  return %0, %1#1 : !trace.any, i32
}

func.func private @save(%a: i32) -> !trace.collection {
  %0 = trace.symbol "unused"(%a) : (i32) -> i32
  %pack = trace.pack_sequence %a : i32 -> !trace.collection
  return %pack : !trace.collection
}

// CHECK-LABEL: @through_call
// CHECK-NEXT: trace.symbol "unused"(%arg0)
// CHECK-NEXT: return %arg0
func.func @through_call(%a: i32) -> i32 {
  %saved = call @save(%a) : (i32) -> !trace.collection
  %0 = trace.unpack_sequence %saved : !trace.collection -> i32
  return %0 : i32
}

// CHECK-LABEL: @empty
// CHECK-NEXT: return
func.func @empty() {
  %pack = trace.pack_sequence -> !trace.collection
  trace.unpack_sequence %pack : !trace.collection
  return
}
