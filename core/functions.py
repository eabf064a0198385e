"""Calling an author's function, whichever of Python's four kinds it is."""

import inspect
import typing
from collections.abc import AsyncGenerator, Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from core.call_order import current_line
from core.context import Context
from core.errors import ConfigError, RunError
from core.threads import in_thread

_END = object()

REQUIRED = inspect.Parameter.empty


@dataclass(frozen=True, slots=True)
class Parameter:
    name: str
    annotation: Any
    default: Any


class Signature:
    """A function's name, its parameters apart from the context, and its return type."""

    def __init__(self, function: Callable[..., Any]) -> None:
        if inspect.isclass(function):
            name = function.__name__
            raise ConfigError(f"{name} is a class. Give a function, or make one: {name}(...).")
        if not callable(function):
            raise ConfigError(f"{function!r} is not a function. Give one without calling it.")
        inner = function.func if isinstance(function, partial) else function
        self.name: str = getattr(inner, "__name__", type(inner).__name__)
        self.doc = inspect.getdoc(inner) or ""
        try:
            signature = inspect.signature(function, eval_str=True)
        except NameError as error:
            raise ConfigError(
                f"An annotation of {self.name} cannot be resolved: {error}. "
                "Define or import that type at the top level of its module."
            ) from None
        self.returns = _known(signature.return_annotation)
        self.context: str | None = None
        self.takes_any = False
        self.parameters: list[Parameter] = []
        for name, parameter in signature.parameters.items():
            if parameter.kind in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL):
                self.takes_any |= parameter.kind is parameter.VAR_KEYWORD
            elif name in ("ctx", "tool_context") or _is_context(parameter.annotation):
                self.context = name
            else:
                self.parameters.append(
                    Parameter(name, _known(parameter.annotation), parameter.default)
                )

    def with_context(self, arguments: dict[str, Any], ctx: Context) -> dict[str, Any]:
        return {**arguments, self.context: ctx} if self.context else arguments


def _is_context(annotation: Any) -> bool:
    return type(annotation) is type and issubclass(annotation, Context)


def _known(annotation: Any) -> Any:
    return typing.Any if annotation is REQUIRED else annotation


def check_takes_ctx(function: object, what: str) -> None:
    """Refuse now what could not be called later with the context as its one argument."""
    try:
        inspect.signature(function).bind(None)  # type: ignore[arg-type]
    except TypeError:
        raise ConfigError(f"{what} must be a function that takes ctx.") from None
    except ValueError:  # some built-ins have no signature to check
        pass


async def call(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """The function's result. Sync code runs in a thread."""
    if (
        inspect.iscoroutinefunction(function)
        or inspect.isasyncgenfunction(function)
        or inspect.isgeneratorfunction(function)
    ):
        result = function(*args, **kwargs)
    else:
        result = await _in_thread(partial(function, *args, **kwargs))
    if not inspect.isawaitable(result):
        return result
    try:
        return await result
    except SystemExit as error:
        raise RunError("The function called sys.exit.") from error


async def values(result: Any) -> AsyncGenerator[Any, None]:
    """What a generator yields, with its return value; or a plain result alone."""
    if inspect.isasyncgen(result):
        try:
            async for value in result:
                yield value
        finally:
            await result.aclose()
    elif inspect.isgenerator(result):
        returned: list[Any] = []

        def step() -> Any:
            try:
                return next(result)
            except StopIteration as stop:
                returned.append(stop.value)
                return _END

        while (value := await _in_thread(step)) is not _END:
            yield value
        yield returned[0]
    else:
        yield result


async def _in_thread(function: Callable[[], Any]) -> Any:
    def guarded() -> Any:
        try:
            return function()
        except (StopIteration, SystemExit) as error:  # one hangs a future, the other ends the loop
            raise RunError(f"The function raised {type(error).__name__}.") from error

    line = current_line.get()
    return await (line.in_turn(in_thread(guarded)) if line else in_thread(guarded))
