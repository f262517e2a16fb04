module {
  llvm.func @main() {
    %0 = llvm.mlir.constant(2.000000e+00 : f32) : f32
    %1 = llvm.mlir.constant(0 : i64) : i64
    llvm.call @sonde_probe_1(%1, %0) : (i64, f32) -> ()
    llvm.return
  }
  llvm.mlir.global private constant @sonde_probes("[{\22column\22:3,\22file\22:\22<stdin>\22,\22line\22:3,\22name\22:\22p\22,\22op\22:\22t\22,\22phase\22:\22pre\22,\22results\22:0,\22values\22:[{\22bytes\22:4,\22element\22:\22f32\22,\22lane_strides\22:[],\22lanes\22:[],\22slot\22:4,\22type\22:\22f32\22,\22variable\22:\22\22}]}]\00") {addr_space = 0 : i32}
  llvm.mlir.global private @sonde_state(0 : i64) {addr_space = 0 : i32, alignment = 8 : i64} : i64
  llvm.func @sonde_hit_v1(!llvm.ptr, !llvm.ptr, i64, !llvm.ptr)
  llvm.func internal @sonde_probe_1(%arg0: i64, %arg1: f32) attributes {sym_visibility = "private"} {
    %0 = llvm.mlir.constant(1 : i64) : i64
    %1 = llvm.alloca %0 x !llvm.struct<(i64, ptr)> : (i64) -> !llvm.ptr
    %2 = llvm.mlir.constant(1 : index) : i64
    %3 = llvm.alloca %2 x f32 : (i64) -> !llvm.ptr
    %4 = llvm.mlir.poison : !llvm.struct<(ptr, ptr, i64)>
    %5 = llvm.insertvalue %3, %4[0] : !llvm.struct<(ptr, ptr, i64)> 
    %6 = llvm.insertvalue %3, %5[1] : !llvm.struct<(ptr, ptr, i64)> 
    %7 = llvm.mlir.constant(0 : index) : i64
    %8 = llvm.insertvalue %7, %6[2] : !llvm.struct<(ptr, ptr, i64)> 
    %9 = llvm.extractvalue %8[1] : !llvm.struct<(ptr, ptr, i64)> 
    llvm.store %arg1, %9 : f32, !llvm.ptr
    %10 = llvm.mlir.constant(1 : index) : i64
    %11 = llvm.alloca %10 x !llvm.struct<(ptr, ptr, i64)> : (i64) -> !llvm.ptr
    llvm.store %8, %11 : !llvm.struct<(ptr, ptr, i64)>, !llvm.ptr
    %12 = llvm.mlir.constant(0 : index) : i64
    %13 = llvm.mlir.poison : !llvm.struct<(i64, ptr)>
    %14 = llvm.insertvalue %12, %13[0] : !llvm.struct<(i64, ptr)> 
    %15 = llvm.insertvalue %11, %14[1] : !llvm.struct<(i64, ptr)> 
    %16 = llvm.getelementptr %1[0] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i64, ptr)>
    llvm.store %15, %16 : !llvm.struct<(i64, ptr)>, !llvm.ptr
    %17 = llvm.mlir.addressof @sonde_state : !llvm.ptr
    %18 = llvm.mlir.addressof @sonde_probes : !llvm.ptr
    llvm.call @sonde_hit_v1(%17, %18, %arg0, %1) : (!llvm.ptr, !llvm.ptr, i64, !llvm.ptr) -> ()
    llvm.return
  }
}

