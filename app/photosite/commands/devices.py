import argparse

from photosite.commands.notices import print_notice
from photosite.edit.edit import Edit
from photosite.learned import timings
from photosite.learned.engine import engine_for
from photosite.learned.manifest import installed_models
from photosite.learned.runtime import PROVIDERS
from photosite.render.devices import open_gpu
from photosite.store.preferences import Preferences


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", default=Edit().model, choices=installed_models())


def run(options: argparse.Namespace) -> int:
    model, preferred = installed_models()[options.model], Preferences.load(print_notice).device
    for each in filter(None, (model.half_size, model)):
        timings.forget(each)
        engine = engine_for(each, preferred)
        if engine.builder.is_alive():
            print(f"Building the TensorRT engine of {each.id}. The first time, this takes minutes.")
            engine.builder.join()
        chosen = engine.choose()
    print(f"Network: {engine.device}")
    for name in PROVIDERS:
        print(f"  {name:<10}{'in use' if name == chosen else engine.refusals.get(name, 'in reserve')}")
    gpu = open_gpu()
    print(f"Shaders: {gpu.name}{', in software' * gpu.is_software}")
    return 0
