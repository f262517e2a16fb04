"""Generates the arguments of a Python call, as Thunder prints them."""

NAMES = ["None", "True", "False", "...", "torch.float32", "dtypes.int64", "_object_7"]
OBJECTS = [
    "float('inf')",
    "slice(1,None,None)",
    "slice(None,-1,2)",
    'torch.device("cuda:0")',
    "torch.Size([1, 2])",
    "complex(1.0, -2.5)",
]
LETTERS = "ab1 #:=,()[]'\"\\\t\né模"


def random_string(random):
    return repr("".join(random.choices(LETTERS, k=random.randrange(6))))


def random_number(random):
    if random.random() < 0.5:
        return repr(random.choice([1, -1]) * random.getrandbits(random.randint(1, 63)))
    if random.random() < 0.3:
        return repr(random.choice([0.0, -0.0, 1e16, 1e15, 0.0001, 1e-05, 5e-324]))
    return repr(random.uniform(-1, 1) * 10.0 ** random.randint(-20, 20))


def random_expression(random, variables, depth=0):
    kinds = ["variable", "variable", "number", "number", "string", "name"]
    kind = random.choice(kinds + ["list", "tuple", "dict"] * (depth < 3))
    match kind:
        case "variable":
            return str(random.choice(variables))
        case "number":
            return random_number(random)
        case "string":
            return random_string(random)
        case "name":
            return random.choice(NAMES + OBJECTS)
    count = random.randrange(4)
    items = [random_expression(random, variables, depth + 1) for _ in range(count)]
    if kind == "dict":
        pairs = (f"{random_string(random)}: {item}" for item in items)
        return f"{{{', '.join(pairs)}}}"
    if kind == "list":
        return f"[{', '.join(items)}]"
    return f"({', '.join(items)}{',' * (count == 1)})"


def random_arguments(random, variables):
    keywords = random.sample(["dim", "alpha", "out", "dtype"], random.randrange(3))
    prefixes = [""] * random.randrange(4) + [f"{keyword}=" for keyword in keywords]
    return ", ".join(each + random_expression(random, variables) for each in prefixes)
