#cuda = #trace.device<"cuda:0">
#cuda_1 = #trace.device<"cuda:1">
module {
  func.func @probes(%arg0: f32, %arg1: memref<?xf32>) {
    trace.debug pre "bare" of "a.b"
    trace.debug pre "p007" of "a.b" operands(%arg0, %arg1) : f32, memref<?xf32>
    trace.debug post "p99999999999" of "a.b" results([%arg0, None]) : f32 operands(1, k = %arg1) : memref<?xf32> header "x\0Ay"
    trace.debug post "10" of "a.b" results(%arg0) : f32
    return
  }
  func.func @symbols(%arg0: tensor<3xf32, #cuda> {trace.variable = #trace.variable<x>}) {
    %y = trace.symbol "ltorch.add"(%arg0, 1, alpha = 1) as y header "h" : (tensor<3xf32, #cuda>) -> tensor<3xf32, #cuda> {
      %0 = trace.symbol "prims.add"(%arg0, 1.0) : (tensor<3xf32, #cuda>) -> tensor<3xf32, #cuda>
      trace.yield %0 : tensor<3xf32, #cuda>
    }
    %a, %n = trace.symbol "f"() as ([a<name_only>], ?, n "int 3") : () -> (tensor<f16, #cuda_1>, i64)
    trace.symbol "numbers"(-3, -0.0, 1.0e-05, 1.5e+30, inf, neg_inf, nan, True, False) : () -> ()
    trace.symbol "objects"(None, ..., torch.float32, slice(%n, None, 2), (), (%y), [], f()) : (i64, tensor<3xf32, #cuda>) -> ()
    trace.symbol "dicts"({}, {"k" = %y, (3) = [None], (None) = "v"}) : (tensor<3xf32, #cuda>) -> ()
    trace.symbol "long_forms"(<#trace.name<"inf">>, <#trace.keyword<"a b" = #trace.value>, %y>, <3 : i8>) : (tensor<3xf32, #cuda>) -> ()
    trace.del %arg0, %y : tensor<3xf32, #cuda>, tensor<3xf32, #cuda>
    trace.comment "note"
    return
  }
  func.func @sequences(%arg0: i64) {
    %0 = trace.literal(None) : () -> !trace.none
    %1 = trace.pack_sequence %arg0, %0 : i64, !trace.none -> tuple<i64, !trace.none>
    %l = trace.pack_sequence -> !trace.collection as l kind  list
    trace.unpack_sequence %l kind  list : !trace.collection
    %a, %b = trace.unpack_sequence %l as [a, b] : !trace.collection -> !trace.any, i64 element_types = [
      "cpu f32[3]",
      "int 4"
    ]
    return
  }
}

