// Programs that take each way of sharing work out among a GPU's threads.

#all = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>

func.func @reductions(%x: tensor<700x300xf32>, %start: tensor<300xf32>)
    -> (tensor<700xf32>, tensor<300xf32>, tensor<f64>, tensor<700xi64>) {
  %lowest = arith.constant -1.0e30 : f32
  %0 = tensor.splat %lowest : tensor<700xf32>
  %rows = linalg.reduce { arith.maximumf } ins(%x : tensor<700x300xf32>) outs(%0 : tensor<700xf32>) dimensions = [1]
  %squares = arith.mulf %x, %x : tensor<700x300xf32>
  %columns = linalg.reduce { arith.addf } ins(%squares : tensor<700x300xf32>) outs(%start : tensor<300xf32>) dimensions = [0]
  %wide = arith.extf %x : tensor<700x300xf32> to tensor<700x300xf64>
  %five = arith.constant dense<5.0> : tensor<f64>
  %total = linalg.reduce { arith.addf } ins(%wide : tensor<700x300xf64>) outs(%five : tensor<f64>) dimensions = [0, 1]
  // No single op combines these two, so one thread takes a whole row.
  %none = arith.constant dense<-1> : tensor<700xi64>
  %best:2 = linalg.generic {indexing_maps = [#all, #row, #row], iterator_types = ["parallel", "reduction"]}
      ins(%x : tensor<700x300xf32>) outs(%0, %none : tensor<700xf32>, tensor<700xi64>) {
  ^bb0(%next: f32, %high: f32, %where: i64):
    %j = linalg.index 1 : index
    %here = arith.index_cast %j : index to i64
    %isHigher = arith.cmpf ogt, %next, %high : f32
    %1 = arith.select %isHigher, %next, %high : f32
    %2 = arith.select %isHigher, %here, %where : i64
    linalg.yield %1, %2 : f32, i64
  } -> (tensor<700xf32>, tensor<700xi64>)
  return %rows, %columns, %total, %best#1 : tensor<700xf32>, tensor<300xf32>, tensor<f64>, tensor<700xi64>
}

// The host reads a total, and a constant, to choose its path.
func.func @host_reads(%x: tensor<64xf32>, %which: index) -> (tensor<64xf32>, f32) {
  %zero = arith.constant dense<0.0> : tensor<f32>
  %factors = arith.constant dense<[2.0, 3.0, 5.0]> : tensor<3xf32>
  %sum = linalg.reduce { arith.addf } ins(%x : tensor<64xf32>) outs(%zero : tensor<f32>) dimensions = [0]
  %total = tensor.extract %sum[] : tensor<f32>
  %factor = tensor.extract %factors[%which] : tensor<3xf32>
  %isSmall = arith.cmpf olt, %total, %factor : f32
  %y = scf.if %isSmall -> tensor<64xf32> {
    %0 = tensor.insert %factor into %x[%which] : tensor<64xf32>
    scf.yield %0 : tensor<64xf32>
  } else {
    %0 = tensor.insert_slice %factors into %x[1] [3] [2] : tensor<3xf32> into tensor<64xf32>
    scf.yield %0 : tensor<64xf32>
  }
  return %y, %total : tensor<64xf32>, f32
}

func.func @buffers(%x: memref<4x8xf32>, %out: memref<4x8xf32>) {
  %left = memref.subview %x[0, 0] [4, 4] [1, 2] : memref<4x8xf32> to memref<4x4xf32, strided<[8, 2]>>
  %right = memref.subview %out[0, 4] [4, 4] [1, 1] : memref<4x8xf32> to memref<4x4xf32, strided<[8, 1], offset: 4>>
  %0 = bufferization.to_tensor %left restrict : memref<4x4xf32, strided<[8, 2]>> to tensor<4x4xf32>
  %1 = arith.mulf %0, %0 : tensor<4x4xf32>
  bufferization.materialize_in_destination %1 in writable %right
      : (tensor<4x4xf32>, memref<4x4xf32, strided<[8, 1], offset: 4>>) -> ()
  return
}

func.func @gather(%x: tensor<4xf32>, %places: tensor<500xi64>) -> tensor<500xf32> {
  %0 = tensor.generate {
  ^bb0(%i: index):
    %1 = tensor.extract %places[%i] : tensor<500xi64>
    %2 = arith.index_cast %1 : i64 to index
    %3 = tensor.extract %x[%2] : tensor<4xf32>
    tensor.yield %3 : f32
  } : tensor<500xf32>
  return %0 : tensor<500xf32>
}
