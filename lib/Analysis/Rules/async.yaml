version: 1
ops:
  # In a coroutine, awaiting suspends the task and the host goes on.
  - names: [async.await, async.await_all, async.runtime.await]
    unless: [{inside: [async.func, async.execute]}]
    sync: wait
    device: [0]
  - {names: [async.add_to_group, async.runtime.add_to_group], stores: [1]}
