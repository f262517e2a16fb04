"""Programs for CUDA. The labels are model-labelled, from PyTorch's source.

Each public function is one, and each line at which it waits says so.
"""

import copy
import io
import threading

import torch
import torch.nn.functional as F
from torch import nn
from torch.utils.checkpoint import checkpoint
from torch.utils.data import DataLoader, TensorDataset


def _make_net():
    with torch.device("cuda"):
        return nn.Sequential(nn.Linear(4, 8), nn.ReLU(), nn.Linear(8, 2))


def questions():
    assert torch.cuda.is_available() and torch.accelerator.is_available()
    assert torch.accelerator.current_accelerator().type == "cuda"
    x, host = torch.ones(256, device=torch.cuda.current_device()), torch.ones(2)
    assert x.is_cuda and not x.is_cpu and x.get_device() == 0
    assert x.device == torch.device("cuda:0") == (x + 1)[1:].device
    assert x.type() == "torch.cuda.FloatTensor"
    assert isinstance(x, torch.cuda.FloatTensor)
    assert not host.is_cuda and not host.is_pinned() and host.pin_memory().is_pinned()
    assert nn.Parameter(x).is_cuda and copy.deepcopy(x).is_cuda
    assert torch.vmap(torch.sin)(x).is_cuda and torch.zeros_like(x).is_cuda
    assert torch.cuda.get_device_properties(0).total_memory > 0
    assert torch.cuda.get_device_capability() >= (7, 0) and torch.cuda.get_device_name()
    assert torch.cuda.max_memory_allocated() >= torch.cuda.memory_allocated() >= 1024
    with torch.cuda.device(0), torch.cuda.nvtx.range("a range"):
        torch.ones(2**22, device="cuda")
        torch.cuda.empty_cache()  # SYNC wait


def generators():
    first, second = (torch.Generator("cuda").manual_seed(3) for _ in range(2))
    assert first.device.type == "cuda" and isinstance(first, torch.Generator)
    draws = [torch.rand(4, device="cuda", generator=g) for g in (first, second)]
    assert torch.equal(*draws)  # SYNC assert
    assert torch.get_rng_state().tolist() and not first.get_state().is_cuda
    for state in torch.cuda.get_rng_state(), torch.zeros(16, dtype=torch.uint8):
        for position in range(2):
            torch.cuda.set_rng_state(state)
            draws[position] = torch.rand(4, device="cuda")
        assert torch.equal(*draws)  # SYNC assert


def timers():
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    side = torch.cuda.Stream()
    start.record()
    with torch.cuda.stream(side):
        assert torch.cuda.current_stream() == side
        x = torch.rand(4, device="cuda")
    torch.cuda.current_stream().wait_stream(side)
    x.record_stream(torch.cuda.current_stream())
    end.record()
    end.synchronize()  # SYNC wait
    assert start.elapsed_time(end) >= 0


def graph():
    x, total = torch.ones(2, device="cuda"), torch.zeros(2, device="cuda")
    captured = torch.cuda.CUDAGraph()
    with torch.cuda.graph(captured):  # SYNC wait
        assert torch.cuda.is_current_stream_capturing()
        doubled = x * 2
        total += doubled
    x.fill_(3)
    captured.replay()
    assert doubled.tolist() == total.tolist() == [6, 6]  # SYNC d2h-copy


def mixed_precision():
    net, scaler = _make_net(), torch.amp.GradScaler("cuda")
    plain = torch.optim.Adam(net.parameters())
    fused = torch.optim.Adam(net.parameters(), fused=True)
    for _ in range(3):
        with torch.autocast("cuda"):
            y = net(torch.rand(3, 4, device="cuda"))
            with torch.autocast("cuda", enabled=False):
                assert net(torch.rand(4, device="cuda")).dtype == torch.float32
        assert y.dtype == torch.float16 and scaler.is_enabled()
        scaler.scale(y.float().mean()).backward()
        nn.utils.clip_grad_norm_(net.parameters(), 1.0)
        scaler.step(fused)
        scaler.step(plain)  # SYNC branch
        scaler.update()
        net.zero_grad()


def copies():
    pageable, pinned = torch.ones(4), torch.ones(4, pin_memory=True)
    x = pinned.to("cuda", non_blocking=True)
    pinned.cuda()  # SYNC h2d-copy
    pinned[:2].cuda(0, True)
    pinned.copy_(x, non_blocking=True)
    pageable.copy_(x, non_blocking=True)  # SYNC d2h-copy
    x.copy_(pageable)  # SYNC h2d-copy
    assert x.to("cpu", non_blocking=True).is_pinned()
    x.cuda().to("cuda").half()
    pageable.type(torch.cuda.FloatTensor)  # SYNC h2d-copy
    pageable.type_as(x).add_(1)  # SYNC h2d-copy
    torch.cuda.LongTensor([1, 2])  # SYNC h2d-copy
    torch.cuda.FloatTensor(2, 3)


def pageable_upload():
    torch.ones(2**22).to("cuda", non_blocking=True)  # SYNC h2d-copy


def host_tables():
    table, place = torch.linspace(0, 1, 8), torch.device("cpu")
    x = torch.ones(2, device="cuda")
    x = x * table[3] * table[4].item()
    x.to(place)  # SYNC d2h-copy


def loader():
    data = TensorDataset(torch.rand(8, 4), torch.arange(8))
    for x, labels in DataLoader(data, 4, pin_memory=True, num_workers=1):
        assert x.is_pinned() and labels.sum().item() > 0
        x.to("cuda", non_blocking=True)
        labels.to("cuda")  # SYNC h2d-copy


def checkpoints():
    file = io.BytesIO()
    torch.save({"w": torch.ones(2, device="cuda")}, file)  # SYNC d2h-copy
    file.seek(0)
    assert torch.load(file, map_location="cpu")["w"].sum().item() == 2
    file.seek(0)
    loaded = torch.load(file, map_location="cuda")["w"]  # SYNC h2d-copy
    assert loaded.is_cuda


def modules():
    net = nn.LSTM(4, 4).to("cuda")  # SYNC h2d-copy
    net.cuda()
    x = torch.rand(2, 3, 4, device="cuda", requires_grad=True)
    checkpoint(lambda x: net(x)[0], x, use_reentrant=False).sum().backward()
    assert x.grad.is_cuda
    net.cpu()  # SYNC d2h-copy
    assert not net.weight_ih_l0.is_cuda


def offloading():
    x = torch.rand(4, device="cuda", requires_grad=True)
    for _ in range(2):
        with torch.autograd.graph.save_on_cpu():
            loss = x.exp().sum()  # SYNC d2h-copy
        loss.backward()  # SYNC h2d-copy


def default_device():
    torch.set_default_device("cuda")
    try:
        torch.zeros(2).sum().item()  # SYNC scalar-read
        torch.zeros(2, device="cpu").sum().item()
    finally:
        torch.set_default_device(None)


def backward():
    x = torch.rand(4, device="cuda", requires_grad=True)
    for losses in [x.sum(), x.sum(), x.sum()], [x.sum(), x.sum(), x.prod()]:
        for loss in losses:
            torch.autograd.backward([loss])  # SYNC scalar-read
    F.mse_loss(x, x.detach()).backward()


def late_read():
    x = torch.ones(4, device="cuda")
    for index in [slice(2)] * 5 + [x > 0]:
        x[index]  # SYNC dynamic-shape


def other_thread():
    def log(loss):
        loss.item()  # SYNC scalar-read

    thread = threading.Thread(target=log, args=[torch.ones((), device="cuda")])
    thread.start()
    thread.join()


def checkpoint_keeps_its_device():
    file = io.BytesIO()
    torch.save([torch.ones(2, device="cuda"), torch.ones(2)], file)  # SYNC d2h-copy
    file.seek(0)
    x, host = torch.load(file)  # SYNC h2d-copy
    assert x.is_cuda and not host.is_cuda
    file.seek(0)
    _, host = torch.load(file, map_location=lambda x, _: x.cuda())  # SYNC h2d-copy
    assert host.is_cuda


def late_parameters():
    model = nn.Linear(2, 2, device="meta").to_empty(device="cuda")
    assert model.weight.is_cuda
    model = nn.LazyLinear(2, device="cuda")
    model(torch.ones(3, device="cuda")).tolist()  # SYNC d2h-copy


def data_parallel():
    model = nn.DataParallel(_make_net(), device_ids=[0])
    assert model(torch.ones(2, 4)).is_cuda  # SYNC h2d-copy


def _fill_like(x):
    return torch.ones(2, device=x.device)


def results_of_other_runtimes():
    x, host = torch.ones(2, device="cuda"), torch.ones(2)
    scripted = torch.jit.script(_fill_like)
    assert [scripted(y).is_cuda for y in (host, x)] == [False, True]
    assert torch.from_dlpack(x).is_cuda
    assert not torch.ones(2, 2).T.reshape_as(x.repeat(2)).is_cuda


def device_module():
    assert torch.backends.cudnn.is_available()
    torch.get_device_module().synchronize()  # SYNC wait


def default_type():
    torch.set_default_tensor_type("torch.cuda.FloatTensor")
    try:
        assert torch.Tensor(2).is_cuda
        torch.Tensor([1, 2])  # SYNC h2d-copy
    finally:
        torch.set_default_tensor_type("torch.FloatTensor")
    assert not torch.Tensor(2).is_cuda and torch.get_default_device().type == "cpu"


def waits_for_some_operands():
    x = torch.ones(2049, device="cuda")
    x[1:].mode()
    x.mode()  # SYNC scalar-read
    torch.isin(x[:4], x[:11])
    torch.isin(x[:4], x[:12])  # SYNC dynamic-shape
    torch.where(x > 0, x, 0.0)
    torch.where(x > 0, x, torch.tensor(0.0))  # SYNC h2d-copy
    torch.linalg.cond(x[:4].view(2, 2), 1)
    indices = torch.zeros(1, 2, dtype=torch.int64, device="cuda")
    torch.sparse_coo_tensor(indices, x[:2])  # SYNC d2h-copy
    torch.sparse_coo_tensor(indices, x[:2], (2,)).sqrt()  # SYNC dynamic-shape


def scalar_left_on_the_host():
    scale = torch.tensor(2.0, requires_grad=True)
    loss = (torch.ones(2, device="cuda") * scale).sum()
    loss.backward()  # SYNC d2h-copy


def jagged():
    rows = torch.nested.nested_tensor([torch.ones(2, 4)], layout=torch.jagged)
    rows = rows.cuda()  # SYNC h2d-copy
    rows = _make_net()(rows)
    assert rows.is_cuda and rows.values().is_cuda
    rows.unbind()  # SYNC d2h-copy
