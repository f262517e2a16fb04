# The upstream dialects. Their files say which ops wait; the others do not.
version: 1
dialects:
  - "{acc,affine,amdgpu,amx,arith,arm_*,async,bufferization,builtin,cf,complex,dlti}"
  - "{emitc,func,gpu,index,irdl,linalg,llvm,math,memref,mesh,ml_program,mpi,nvgpu,nvvm}"
  - "{omp,pdl,pdl_interp,ptr,quant,rocdl,scf,shape,shard,smt,sparse_tensor,spirv}"
  - "{tensor,tosa,transform,ub,vector,wasmssa,x86vector,xegpu,xevm}"
ops:
  # A conversion that is half done leaves this in place of a read.
  - names: [builtin.unrealized_conversion_cast]
    when:
      - {value: 0, type: ["tensor<*"]}
      - {value: results, type: ["{f,bf,i,si,ui}[0-9]*", index]}
    sync: scalar-read
    device: [0]
