version: 1
ops:
  - names: ["vector.{load,transfer_read,maskedload,expandload,gather}"]
    sync: scalar-read
    device: [0]
  - {names: [vector.print], uses: print, operands: [all]}
