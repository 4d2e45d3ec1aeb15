"""Lists the public names of real PySpark, and compares another `pyspark` with that list."""

import importlib
import inspect
import json
import pkgutil

# Their names are those of `__all__`.
MODULES = """pyspark pyspark.sql pyspark.errors pyspark.testing pyspark.conf pyspark.accumulators pyspark.storagelevel
    pyspark.core.rdd pyspark.core.context pyspark.core.broadcast pyspark.core.files pyspark.sql.types pyspark.sql.functions
    pyspark.sql.column pyspark.sql.window pyspark.sql.dataframe pyspark.sql.group pyspark.sql.session pyspark.sql.context
    pyspark.sql.readwriter pyspark.sql.udf pyspark.sql.observation pyspark.sql.tvf""".split()
OTHER_CLASSES = """pyspark.sql:SparkSession.Builder pyspark.sql.conf:RuntimeConfig pyspark.sql.udf:UserDefinedFunction
    pyspark.statcounter:StatCounter""".split()
# Each subclass has its own name for the one parameter of these, so no caller can use it.
POSITIONAL = (".toInternal", ".fromInternal")


def parameters(member):
    """Each parameter's name, its kind, and its default where that is a plain constant."""
    if not inspect.isfunction(member):
        return None
    plain = (type(None), bool, int, float, str)
    return [
        [
            p.name,
            p.kind.name,
            "required" if p.default is p.empty else repr(p.default) if type(p.default) in plain else "?",
        ]
        for p in inspect.signature(member).parameters.values()
        if p.name not in ("self", "cls")
    ]


def find(path):
    module, _, names = path.partition(":")
    found = importlib.import_module(module)
    for name in filter(None, names.split(".")):
        found = inspect.getattr_static(found, name) if inspect.isclass(found) else getattr(found, name)
        if is_refusal(found):
            return found
    return getattr(found, "__func__", found)


def is_refusal(member):
    return type(member).__name__ in ("StandIn", "MissingMember")


def list_names():
    paths = list(OTHER_CLASSES)
    for module in map(importlib.import_module, MODULES):
        names = getattr(module, "__all__", None) or importlib.import_module(f"{module.__name__}.builtin").__all__
        paths += [f"{module.__name__}:{name}" for name in names]
    classes = {find(path): path for path in reversed(paths) if inspect.isclass(find(path))}
    for owner, path in classes.items():
        own = [base for base in owner.__mro__ if base.__module__.startswith("pyspark")]
        paths += sorted({f"{path}.{name}" for base in own for name in vars(base) if not name.startswith("_")})
    modules = [
        f"{package}.{module.name}"
        for package in ("pyspark", "pyspark.sql")
        for module in pkgutil.iter_modules(importlib.import_module(package).__path__)
        if not module.name.startswith("_")
    ]
    return {**dict.fromkeys(modules), **{path: parameters(find(path)) for path in paths}}


def fits(real, own):
    """A call that is written for the real parameters must mean the same."""
    if [kind for _, kind, _ in real] != [kind for _, kind, _ in own]:
        return False
    return all(
        kind.startswith("VAR_") or (name == own_name and (default == own_default or "?" in (default, own_default)))
        for (name, kind, default), (own_name, _, own_default) in zip(real, own, strict=True)
    )


def differences(real_names):
    for path, real in real_names.items():
        try:
            member = find(path)
        except (ImportError, AttributeError) as error:
            if not str(error).startswith("Kindling does not have"):
                yield f"{path} is absent"
            continue
        own = parameters(member)
        is_named = not path.endswith(POSITIONAL)
        if is_named and real is not None and own is not None and not is_refusal(member) and not fits(real, own):
            yield f"{path} takes {own}, and not {real}"


if __name__ == "__main__":
    print(json.dumps(list_names()))
