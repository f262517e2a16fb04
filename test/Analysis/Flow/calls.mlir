// RUN: %marks --loops %s

!t = tensor<f32>

func.func private @first(%a: !t, %b: !t) -> !t {
  return %a : !t
}

func.func private @wrapper(%a: !t, %b: !t) -> !t {
  %0 = call @first(%b, %a) : (!t, !t) -> !t
  return %0 : !t
}

// A call's result depends on that call's arguments alone.
func.func @each_call(%x: !t) {
  %k = arith.constant dense<1.0> : !t
  %0 = call @wrapper(%k, %x) : (!t, !t) -> !t
  %1 = call @wrapper(%x, %k) : (!t, !t) -> !t
  %2 = tensor.extract %0[] : !t // SYNC scalar-read
  %3 = tensor.extract %1[] : !t
  return
}

func.func @public_identity(%x: !t) -> !t {
  return %x : !t
}

func.func @constant_through_public() {
  %k = arith.constant dense<1.0> : !t
  %0 = call @public_identity(%k) : (!t) -> !t
  %1 = tensor.extract %0[] : !t
  return
}

func.func private @only_in_kernel(%x: !t) -> f32 {
  %0 = tensor.extract %x[] : !t
  return %0 : f32
}

func.func private @device_data_only_in_kernel(%x: !t) -> f32 {
  %0 = tensor.extract %x[] : !t
  return %0 : f32
}

func.func @kernel_calls(%x: !t) {
  %k = arith.constant dense<1.0> : !t
  %0 = call @device_data_only_in_kernel(%k) : (!t) -> f32
  %1 = tensor.generate {
    %2 = func.call @only_in_kernel(%x) : (!t) -> f32
    %3 = func.call @device_data_only_in_kernel(%x) : (!t) -> f32
    tensor.yield %2 : f32
  } : !t
  %4 = tensor.extract %1[] : !t // SYNC scalar-read
  return
}

func.func private @never_called(%x: !t) {
  %0 = tensor.extract %x[] : !t
  return
}

func.func private @address_taken(%x: !t) {
  %0 = tensor.extract %x[] : !t // SYNC scalar-read
  return
}

func.func private @recursive(%x: !t) {
  %0 = tensor.extract %x[] : !t // SYNC scalar-read in a loop
  call @recursive(%x) : (!t) -> ()
  return
}

func.func private @read_flag(%x: tensor<i1>) -> i1 {
  %0 = tensor.extract %x[] : tensor<i1> // SYNC loop-bound in a loop
  return %0 : i1
}

func.func @block_loop(%x: !t, %flag: tensor<i1>) {
  %f = func.constant @address_taken : (!t) -> ()
  call @recursive(%x) : (!t) -> ()
  cf.br ^again
^again:
  %more = call @read_flag(%flag) : (tensor<i1>) -> i1
  cf.cond_br %more, ^again, ^done
^done:
  %0 = tensor.extract %x[] : !t // SYNC scalar-read
  return
}

func.func private @external(!t) -> !t
func.func private @load_weights() -> (!t {trace.placement = "device"})
func.func private @download(!t) -> (!t {trace.placement = "host"})

func.func @stated(%x: !t, %config: !t {trace.placement = "host"},
                  %buffer: memref<f32> {trace.placement = "device"}) {
  %0 = call @external(%x) : (!t) -> !t
  %1 = tensor.extract %0[] : !t // SYNC scalar-read
  %2 = call @external(%config) : (!t) -> !t
  %3 = tensor.extract %2[] : !t
  %4 = call @load_weights() : () -> !t
  %5 = tensor.extract %4[] : !t // SYNC scalar-read
  %6 = call @download(%x) : (!t) -> !t
  %7 = tensor.extract %6[] : !t
  %8 = memref.load %buffer[] : memref<f32> // SYNC scalar-read
  return
}

// One call uploads and the other downloads.
func.func private @copy(%to: memref<f32>, %from: memref<f32>) {
  gpu.memcpy %to, %from : memref<f32>, memref<f32> // SYNC d2h-copy
  return
}

// No call crosses between host and device.
func.func private @copy_alike(%to: memref<f32>, %from: memref<f32>) {
  memref.copy %from, %to : memref<f32> to memref<f32>
  return
}

func.func private @launch(%n: index) {
  gpu.launch blocks(%a, %b, %c) in (%d = %n, %e = %n, %f = %n)
             threads(%g, %h, %i) in (%j = %n, %k = %n, %l = %n) {
    gpu.terminator
  }
  return
}

func.func private @decomposition(%x: !t) {
  %0 = tensor.extract %x[] : !t // SYNC scalar-read
  return
}

func.func @helpers(%host: memref<f32>, %n: index, %x: !t) {
  %device = gpu.alloc () : memref<f32>
  call @copy(%device, %host) : (memref<f32>, memref<f32>) -> ()
  call @copy(%host, %device) : (memref<f32>, memref<f32>) -> ()
  call @copy_alike(%host, %host) : (memref<f32>, memref<f32>) -> ()
  call @copy_alike(%device, %device) : (memref<f32>, memref<f32>) -> ()
  %task = async.execute {
    func.call @launch(%n) : (index) -> ()
    async.yield
  }
  async.await %task : !async.token // SYNC wait
  "stablehlo.composite"(%x) <{decomposition = @decomposition}> : (!t) -> ()
  return
}

!cpu = tensor<f32, #trace.device<"cpu">>
func.func private @part_of_a_cuda_trace(%step: !cpu) {
  %0 = trace.symbol "ltorch.item"(%step) : (!cpu) -> f64
  return
}

func.func @cuda_trace(%x: tensor<f32, #trace.device<"cuda:0">>, %step: !cpu) {
  call @part_of_a_cuda_trace(%step) : (!cpu) -> ()
  return
}
