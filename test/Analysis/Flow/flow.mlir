// RUN: %marks --loops %s

!t = tensor<1xf32>

func.func @dead_branch(%x: !t, %i: index) {
  %false = arith.constant false
  scf.if %false {
    %0 = tensor.extract %x[%i] : !t // SYNC scalar-read
  }
  return
}

func.func @unknown_ops(%x: !t, %i: index) {
  %0 = "my.op"(%x) : (!t) -> !my.handle
  %1 = "my.region"(%0) ({
  ^bb0(%inner: !t):
    %2 = tensor.extract %inner[%i] : !t // SYNC scalar-read
    "my.yield"(%inner) : (!t) -> ()
  }) : (!my.handle) -> !t
  %3 = tensor.extract %1[%i] : !t // SYNC scalar-read
  %4 = "my.table"() : () -> !t
  %5 = tensor.extract %4[%i] : !t
  %6 = "my.sum"(%x) : (!t) -> f32
  return
}

func.func @collections(%x: !t, %i: index) {
  %k = arith.constant dense<1.0> : !t
  %pack = trace.pack_sequence %k, %x : !t, !t -> !trace.collection
  %0:2 = trace.unpack_sequence %pack : !trace.collection -> !t, !t
  %1 = tensor.extract %0#0[%i] : !t
  %2 = tensor.extract %0#1[%i] : !t // SYNC scalar-read
  return
}

func.func @forall(%x: !t, %i: index) {
  %k = arith.constant dense<1.0> : !t
  %0 = scf.forall (%j) in (1) shared_outs(%out = %k) -> !t {
    %1 = tensor.extract %x[%j] : !t
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %k into %out[0] [1] [1] : !t into !t
    }
  } {mapping = [#gpu.thread<x>]}
  %2 = tensor.extract %0[%i] : !t // SYNC scalar-read
  scf.forall (%j) in (1) {
    %3 = tensor.extract %x[%j] : !t // SYNC scalar-read in a loop
  }
  return
}

func.func @uses(%sizes: tensor<1xindex>, %x: tensor<8xf32>, %i: index) {
  %offset = tensor.extract %sizes[%i] : tensor<1xindex> // SYNC scalar-read
  %size = tensor.extract %sizes[%i] : tensor<1xindex> // SYNC dynamic-shape
  %0 = tensor.extract_slice %x[%offset] [%size] [1] : tensor<8xf32> to tensor<?xf32>
  %1 = tensor.reshape %x(%sizes) : (tensor<8xf32>, tensor<1xindex>) -> tensor<?xf32> // SYNC dynamic-shape
  %shown = tensor.extract %x[%i] : tensor<8xf32> // SYNC print
  vector.print %shown : f32
  %bound = tensor.extract %sizes[%i] : tensor<1xindex> // SYNC loop-bound
  %twice = arith.addi %bound, %bound : index
  %2 = tensor.empty(%twice) : tensor<?xf32>
  affine.for %j = 0 to %twice {
  }
  %shape = shape.shape_of %0 : tensor<?xf32> -> tensor<1xindex>
  %3 = tensor.extract %shape[%i] : tensor<1xindex>
  return
}

func.func @buffers(%x: !t, %host: memref<1xf32>, %i: index) {
  %0 = bufferization.to_buffer %x : !t to memref<1xf32>
  %1 = affine.load %0[0] : memref<1xf32> // SYNC scalar-read
  %2 = vector.load %0[%i] : memref<1xf32>, vector<1xf32> // SYNC scalar-read
  memref.copy %0, %host : memref<1xf32> to memref<1xf32> // SYNC d2h-copy
  bufferization.materialize_in_destination %x in writable %host : (!t, memref<1xf32>) -> () // SYNC d2h-copy
  %3 = gpu.alloc () : memref<1xf32>
  gpu.memcpy %3, %host : memref<1xf32>, memref<1xf32> // SYNC h2d-copy
  gpu.memcpy %3, %0 : memref<1xf32>, memref<1xf32>
  %4 = memref.load %host[%i] : memref<1xf32>
  return
}

func.func @tasks(%host: memref<1xf32>, %n: index) {
  %on_device = async.execute {
    %t0 = gpu.wait async
    %buffer, %t1 = gpu.alloc async [%t0] () : memref<1xf32>
    async.yield
  }
  %on_host = async.execute {
    %0 = memref.load %host[%n] : memref<1xf32>
    async.yield
  }
  async.await %on_device : !async.token // SYNC wait
  async.await %on_host : !async.token
  %group = async.create_group %n : !async.group
  %1 = async.add_to_group %on_device, %group : !async.token
  async.await_all %group // SYNC wait
  return
}

func.func @tosa(%x: !t, %flag: tensor<i1>, %i: index) {
  %k = arith.constant dense<1.0> : !t
  %0 = tosa.add %x, %k : (!t, !t) -> !t
  %1 = tensor.extract %0[%i] : !t // SYNC scalar-read
  %2 = "tosa.cond_if"(%flag) ({ // SYNC branch
    tosa.yield %k : !t
  }, {
    tosa.yield %k : !t
  }) : (tensor<i1>) -> !t
  return
}

func.func @shape_in_a_region(%x: tensor<?x?xf32>, %i: index, %global: memref<1xf32, 1>) {
  %shape = tensor.generate {
  ^bb0(%j: index):
    %size = tensor.dim %x, %j : tensor<?x?xf32>
    tensor.yield %size : index
  } : tensor<2xindex>
  %0 = tensor.extract %shape[%i] : tensor<2xindex>
  %1 = memref.load %global[%i] : memref<1xf32, 1> // SYNC scalar-read
  return
}

func.func @break(%done: tensor<i1>) {
  %true = arith.constant true
  %false = arith.constant false
  scf.while : () -> () {
    %0 = tensor.extract %done[] : tensor<i1> // SYNC loop-bound in a loop
    %go = scf.if %0 -> i1 {
      scf.yield %false : i1
    } else {
      scf.yield %true : i1
    }
    scf.condition(%go)
  } do {
    scf.yield
  }
  return
}
