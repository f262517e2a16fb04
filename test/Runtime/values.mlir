// Probes are lowered before bufferization, and then after it.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %opt %s -p 'builtin.module(trace-lower-debug)' | %to-llvm | %run-describing
// RUN: FileCheck %s < sonde-run/hits.jsonl
// RUN: %opt %s -p 'builtin.module(one-shot-bufferize, trace-lower-debug, inline, canonicalize)' \
// RUN:   | %to-llvm | env SONDE_RUN_DIR=late %run-describing -O3
// RUN: diff sonde-run/hits.jsonl late/hits.jsonl

memref.global constant @grid : memref<3x4xi16> = dense<[[0, 1, 2, 3], [4, 5, 6, 7], [8, 9, 10, -11]]>
memref.global constant @unsigned : memref<2xui8> = dense<[1, 255]>
memref.global constant @odd : memref<2xi24> = dense<[-2, 70000]>

func.func @scalars() {
  %bool = arith.constant true
  %index = arith.constant -7 : index
  %nibble = arith.constant -3 : i4
  %wide = arith.constant -1180591620717411303424 : i128
  %complex = complex.constant [1.5 : f32, 2.0 : f32] : complex<f32>
  // CHECK: i1[] {1}, index[] {-7}, i4[] {-3}, i128[] {-1.18059e+21}, complex<f32>[] {1.5}"
  trace.debug pre "integers" of "t" operands(%bool, %index, %nibble, %wide, %complex)
      : i1, index, i4, i128, complex<f32>
  return
}

func.func @floats() {
  %f16 = arith.constant dense<[0.333, 6.0e-8, 0xFC00, 0x7E00]> : tensor<4xf16>
  %bf16 = arith.constant dense<[-2.5, 3.0e38]> : tensor<2xbf16>
  %f64 = arith.constant dense<[1.0e300, -0.0]> : tensor<2xf64>
  %f80 = arith.constant -1.25 : f80
  %f128 = arith.constant 6.5 : f128
  // CHECK: f16[4] {0.333008, 5.96046e-08, -inf, nan}, bf16[2] {-2.5, 3.00406e+38}, f64[2] {1e+300, -0}, f80[] {-1.25}, f128[] {6.5}"
  trace.debug pre "floats" of "t" operands(%f16, %bf16, %f64, %f80, %f128)
      : tensor<4xf16>, tensor<2xbf16>, tensor<2xf64>, f80, f128
  %a = arith.constant dense<[448.0, -0.001953125, 0x7F]> : tensor<3xf8E4M3FN>
  %b = arith.constant dense<[57344.0, 0x7C]> : tensor<2xf8E5M2>
  %c = arith.constant dense<[240.0, 0x80]> : tensor<2xf8E4M3FNUZ>
  %d = arith.constant 0.25 : f8E8M0FNU
  %e = arith.constant -6.0 : f4E2M1FN
  // CHECK: f8E4M3FN[3] {448, -0.00195312, nan}, f8E5M2[2] {57344, inf}, f8E4M3FNUZ[2] {240, nan}, f8E8M0FNU[] {0.25}, f4E2M1FN[] {-6}"
  trace.debug pre "small" of "t" operands(%a, %b, %c, %d, %e)
      : tensor<3xf8E4M3FN>, tensor<2xf8E5M2>, tensor<2xf8E4M3FNUZ>, f8E8M0FNU, f4E2M1FN
  return
}

func.func @layouts() {
  %grid = memref.get_global @grid : memref<3x4xi16>
  %view = memref.subview %grid[1, 1] [2, 2] [1, 2]
      : memref<3x4xi16> to memref<2x2xi16, strided<[4, 2], offset: 5>>
  %back = memref.reinterpret_cast %grid to offset: [3], sizes: [3], strides: [-1]
      : memref<3x4xi16> to memref<3xi16, strided<[-1], offset: 3>>
  %any = memref.cast %view : memref<2x2xi16, strided<[4, 2], offset: 5>> to memref<*xi16>
  // CHECK: i16[2, 2] {5, 7, 9, -11}, i16[3] {3, 2, 1}, i16[2, 2] {5, 7, 9, -11}"
  trace.debug pre "views" of "t" operands(%view, %back, %any)
      : memref<2x2xi16, strided<[4, 2], offset: 5>>, memref<3xi16, strided<[-1], offset: 3>>,
        memref<*xi16>

  %c0 = arith.constant 0 : index
  %empty = tensor.empty(%c0) : tensor<?x3xf32>
  %deep = arith.constant dense<2.0> : tensor<1x1x1x1x1x1x1x1x1x2xf32>
  %unsigned = memref.get_global @unsigned : memref<2xui8>
  %odd = memref.get_global @odd : memref<2xi24>
  %vector = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : vector<2x3xi32>
  // CHECK: f32[0, 3] {}, f32[1, 1, 1, 1, 1, 1, 1, 1, 1, 2] {2, 2}, ui8[2] {1, 255}, i24[2] {-2, 70000}, i32[2, 3] {1, 2, 3, 4, 5, 6}"
  trace.debug pre "shapes" of "t" operands(%empty, %deep, %unsigned, %odd, %vector)
      : tensor<?x3xf32>, tensor<1x1x1x1x1x1x1x1x1x2xf32>, memref<2xui8>, memref<2xi24>,
        vector<2x3xi32>

  %null = llvm.mlir.zero : !llvm.ptr
  // CHECK: "post t: !llvm.ptr <- index[] {0}"
  trace.debug post "opaque" of "t" results(%null) : !llvm.ptr operands(%c0) : index
  return
}

func.func @main() {
  call @scalars() : () -> ()
  call @floats() : () -> ()
  call @layouts() : () -> ()
  return
}
