import shutil
import subprocess
from compression import zstd
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

torch = pytest.importorskip("torch", reason="the training extra is not installed")

from photosite import folders
from photosite.learned import manifest
from photosite.learned.manifest import installed_models
from photosite.learned.runtime import open_session
from photosite.raw.repair.prediction import WEIGHTS_FILE
from support import decibels, flat, landscape, photosite, shoot
from training.data import photos
from training.data.crops import load_crops
from training.data.own_raws import add_raws
from training.data.pairs import Pair, training_batch, validation_pair
from training.data.photos import gather, listed_photos
from training.evaluation.held_out import validate
from training.evaluation.tripod import tripod_scores
from training.network.half_size import BINNING_REACH
from training.network.layers import Conv
from training.network.network import Architecture, Network
from training.runs import defects
from training.runs import train as loop
from training.runs.batches import taught
from training.runs.checkpoint import Checkpoint
from training.runs.export import INPUTS, export, halo, to_onnx
from training.runs.loss import picture_loss
from training.runs.quantisation import calibrate, round_weights
from training.runs.recipes import RECIPES, Recipe
from training.runs.trials import TRIALS

torch.set_num_threads(1)  # Its idle threads spin, which on a busy machine makes these tests ten times as slow.

WEIGHTS = Path(__file__).parents[1] / "training" / "weights"
CROP = (landscape(160, 160) ** 0.45 * 255).astype(np.uint8)


def inputs_for(network):
    rim = 2 * BINNING_REACH * network.architecture.half_size
    crop = np.tile(CROP, (2, 2, 1))[: 288 + rim, : 240 + rim]
    return Pair.stack([validation_pair(crop, 3200, network.packing.pattern, np.random.default_rng(0))])[:4]


def shipped(name):
    models = installed_models()
    return models["balanced"].half_size if name == "half_size" else models[name]


def run_onnx(graph, inputs):
    return open_session(graph).run(None, dict(zip(INPUTS, (tensor.numpy() for tensor in inputs), strict=True)))[0]


@pytest.mark.parametrize("name", RECIPES)
@torch.no_grad()
def test_onnx_equals_pytorch(name):
    network = Checkpoint.load(WEIGHTS / f"{name}.pt").network.eval()
    inputs = inputs_for(network)
    spare = BINNING_REACH * network.architecture.half_size
    padded = network(inputs[0][..., spare : spare + 288, spare : spare + 240], *inputs[1:]).numpy()
    side = 32 * network.stride + 2 * spare
    exported = run_onnx(to_onnx(network.configure(padded=False, quantised=False), side), inputs)
    rim = (288 - exported.shape[1]) // 2
    assert abs(exported - padded[:, rim:-rim, rim:-rim]).max() < 2.5e-4


@pytest.mark.parametrize("name", RECIPES)
@torch.no_grad()
def test_the_shipped_model_is_the_committed_weights(name):
    network, model = Checkpoint.load(WEIGHTS / f"{name}.pt").network.eval(), shipped(name)
    assert (model.halo, model.stride) == (halo(network), network.stride)
    inputs = inputs_for(network)
    expected = network.configure(padded=False, quantised=RECIPES[name].quantised)(*inputs).numpy()
    # Ties round differently here and there, so this cannot be exact.
    assert decibels(run_onnx(model.graph, inputs)[..., :3], expected) > 65


def test_the_half_size_model_keeps_a_ramp_in_place():
    model = shipped("half_size")
    y, x = np.indices((2 * model.halo + 48,) * 2)
    ramp = torch.tensor(0.1 + 0.002 * x + 0.001 * y, dtype=torch.float32)
    inputs = ramp[None, None], torch.ones(1, 3, 1, 1), *torch.full((2, 1, 1, 1, 1), 1e-5)
    for graph in (model.graph, model.gpu_graph):
        found = run_onnx(graph, inputs).astype(float)
        error = found[0, ..., :3] - ramp[model.halo : -model.halo, model.halo : -model.halo, None].numpy()
        assert abs(error.mean((0, 1))).max() < 0.001  # a third of a pixel


def test_the_defect_network_trains_into_the_file_that_the_app_reads(tmp_path, monkeypatch):
    for part in ("training", "validation"):
        (tmp_path / part).mkdir()
        (tmp_path / part / "a.zst").write_bytes(zstd.compress(CROP.tobytes()))
    monkeypatch.setattr(defects, "FRAMES_PER_ROUND", 12)
    monkeypatch.setattr(defects, "STEPS_PER_ROUND", 3)
    defects.train_defects(tmp_path, tmp_path, 1, None)
    made, shipped = (np.load(folder / WEIGHTS_FILE) for folder in (tmp_path, folders.bundled("models")))
    assert {name: made[name].shape for name in made} == {name: shipped[name].shape for name in shipped}
    assert all(np.isfinite(array).all() for array in made.values())


def test_a_resumed_run_equals_an_unbroken_one(tmp_path, monkeypatch):
    for part in ("training", "validation"):
        (tmp_path / part).mkdir()
        (tmp_path / part / "a.zst").write_bytes(zstd.compress(CROP.tobytes()))
    recipe = Recipe(Architecture((16, 16), (0, 1), (1,)), steps=10, batch=2, side=48)
    monkeypatch.setattr(loop, "SAVE_EVERY", 4)
    torch.manual_seed(0)
    Checkpoint(recipe, Network(recipe.architecture)).save(tmp_path / "start.pt")
    saves, save = iter(range(9)), Checkpoint.save
    monkeypatch.setattr(Checkpoint, "save", lambda self, path: save(self, path.with_stem(f"save-{next(saves)}")))

    unbroken = Checkpoint.load(tmp_path / "start.pt")
    loop.train(unbroken, tmp_path, tmp_path / "run.pt")
    resumed = Checkpoint.load(tmp_path / "save-0.pt")
    assert resumed.step == 4
    loop.train(replace(resumed), tmp_path, tmp_path / "run.pt")
    weights = [run.network.body.last.weight for run in (unbroken, resumed, Checkpoint.load(tmp_path / "start.pt"))]
    assert torch.equal(weights[0], weights[1])
    assert not torch.equal(weights[0], weights[2])

    shortened = Checkpoint.load(tmp_path / "save-0.pt")
    shortened.recipe = replace(recipe, steps=6)
    loop.train(shortened, tmp_path, tmp_path / "run.pt")
    assert shortened.network.body.last.weight.isfinite().all()


def test_a_run_with_workers_ends_by_the_clock_in_8_bits(tmp_path):
    for part in ("training", "validation"):
        (tmp_path / part).mkdir()
        (tmp_path / part / "a.zst").write_bytes(zstd.compress(CROP.tobytes()))
    recipe = Recipe(Architecture((16, 16), (0, 1), (1,)), 10**9, 2, 48)
    loop.train(
        Checkpoint(recipe, Network(recipe.architecture), progress=0.6),
        tmp_path,
        tmp_path / "run.pt",
        workers=1,
        minutes=0.02,
    )
    saved = Checkpoint.load(tmp_path / "run.pt")
    assert (saved.progress, saved.calibrated) == (1, True)


def test_a_checkpoint_of_an_earlier_release_opens(tmp_path):
    state = torch.load(WEIGHTS / "fast.pt")
    earlier = {name: state[name] for name in ("recipe", "network", "step", "optimisers")}
    torch.save(earlier | {"core_seconds": 120}, tmp_path / "run.pt")
    run = Checkpoint.load(tmp_path / "run.pt")
    assert (run.step, run.minutes) == (state["step"], {"cpu": 2})


def test_training_lowers_the_error(tmp_path):
    for part in ("training", "validation"):
        (tmp_path / part).mkdir()
        (tmp_path / part / "a.zst").write_bytes(zstd.compress(CROP.tobytes()))
    recipe = Recipe(Architecture((16, 16), (0, 1), (1,)), 120, 4, 48, 0.01, 0.003, quantised=False)
    torch.manual_seed(0)
    run = Checkpoint(recipe, Network(recipe.architecture))
    before = validate(run.network, [CROP])[25600]
    loop.train(run, tmp_path, tmp_path / "run.pt")
    assert validate(run.network, [CROP])[25600] > before + 3


def test_training_noise_is_about_what_the_network_is_told():
    pattern = np.array([[0, 1], [1, 2]])
    batch = training_batch([CROP], 40, 96, pattern, np.random.default_rng(0))
    truth, noisy = batch.truth[:, ::2, 1::2, 1], batch.mosaic[:, 0, ::2, 1::2]
    ratios = ((noisy - truth) ** 2 / (batch.gain[:, 0] * truth + batch.read_variance[:, 0])).mean((1, 2))
    assert ratios.median() == pytest.approx(1, abs=0.1)


def test_every_photo_has_its_credit_and_some_are_held_out():
    listed = listed_photos()
    assert all(photo.author and photo.licence for photo in listed)
    assert 15 < sum(photo.held_out for photo in listed) < 50


@pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
def test_gather_clones_what_is_missing(tmp_path, monkeypatch):
    origin = tmp_path / "hub" / "owner" / "name"
    origin.mkdir(parents=True)
    (origin / "a b.jpg").write_bytes(b"picture")
    for command in (
        "init",
        "config uploadpack.allowFilter true",
        "add .",
        "-c user.name=x -c user.email=x commit -m x",
    ):
        subprocess.run(["git", *command.split()], cwd=origin, check=True, capture_output=True)
    redirect = {"COUNT": "1", "KEY_0": f"url.{tmp_path.as_uri()}/hub/.insteadOf", "VALUE_0": "https://github.com/"}
    for key, value in redirect.items():
        monkeypatch.setenv(f"GIT_CONFIG_{key}", value)
    photo = replace(listed_photos()[0], host="github", collection="owner/name", version="HEAD", path="a b.jpg")
    monkeypatch.setattr(photos, "listed_photos", lambda: [photo])
    gather(tmp_path / "photos", tmp_path / "clones")
    assert (tmp_path / "photos" / photo.name).read_bytes() == b"picture"


@pytest.mark.parametrize("name", RECIPES)
@torch.no_grad()
def test_the_gpu_graph_is_the_committed_weights_in_float16(name):
    network = Checkpoint.load(WEIGHTS / f"{name}.pt").network.eval().configure(padded=False, quantised=False)
    inputs = inputs_for(network)
    assert decibels(run_onnx(shipped(name).gpu_graph, inputs)[..., :3], network(*inputs).numpy()) > 75


def test_a_model_tuned_on_own_raws_is_used_by_the_app(tmp_path, capsys, request):
    detailed = np.random.default_rng(0).uniform(0.05, 0.4, (100, 100, 3)).repeat(8, 0).repeat(8, 1).astype(np.float32)
    good = shoot(tmp_path / "raws" / "good.dng", detailed, 100)
    shoot(tmp_path / "raws" / "noisy.dng", detailed, 6400)
    shoot(tmp_path / "raws" / "empty.dng", flat(0, 800, 800), 100)
    add_raws(tmp_path / "raws", tmp_path / "store")
    complaints = capsys.readouterr().err
    assert "noisy.dng: left out" in complaints
    assert "good.dng" not in complaints
    for part in ("training", "validation"):
        (tmp_path / "store" / part).mkdir(exist_ok=True)
        (tmp_path / "store" / part / "a.zst").write_bytes(zstd.compress(CROP.tobytes()))
    assert sum(len(load_crops(part)) for part in (tmp_path / "store").iterdir()) >= 6

    run = Checkpoint(replace(RECIPES["fast"], steps=2), Checkpoint.load(WEIGHTS / "fast.pt").network)
    loop.train(run, tmp_path / "store", tmp_path / "run.pt")
    export(Checkpoint.load(tmp_path / "run.pt"), "mein-größtes", tmp_path / "store", folders.user_data() / "models")
    manifest._installed.cache_clear()
    request.addfinalizer(manifest._installed.cache_clear)
    assert photosite("export", good, "-o", tmp_path / "out", "--model", "mein-größtes") == 0


def test_tripod_frames_are_scored_whatever_their_exposure(tmp_path):
    for seed in range(2):
        shoot(tmp_path / "clean" / f"{seed}.dng", landscape(), 100, seed=seed)
    even, darker = (
        tripod_scores(tmp_path / "clean", shoot(tmp_path / f"{share}.dng", landscape() * share, 6400, seed=5))
        for share in (1, 0.9)
    )
    assert even["balanced"][0] > even["as shot"][0] + 10
    assert even["as shot"][1] < 0.9 < even["balanced"][1] < 1
    assert darker["balanced"][0] == pytest.approx(even["balanced"][0], abs=1)


@pytest.mark.parametrize("name", ["one-level", "four-levels", "dof-computation"])
@torch.no_grad()
def test_other_architectures_tile_exactly_too(name):
    network = Network(TRIALS[name]).eval()
    inputs = inputs_for(network)
    padded = network(*inputs).numpy()
    exported = run_onnx(to_onnx(network.configure(padded=False, quantised=False), 32 * network.stride), inputs)
    rim = (288 - exported.shape[1]) // 2
    assert abs(exported - padded[:, rim:-rim, rim:-rim]).max() < 2.5e-4


@torch.no_grad()
def test_a_grown_network_starts_as_its_parent():
    parent = Checkpoint.load(WEIGHTS / "balanced.pt").network.eval()
    grown, inputs = Network(RECIPES["best"].architecture).eval(), inputs_for(parent)
    grown.inherit(parent)
    assert len(grown.state_dict()) > len(parent.state_dict())
    assert torch.equal(grown(*inputs), parent(*inputs))
    # With more channels, the sums are taken in another order.
    wider = Network(Architecture((64, 80, 128), (1, 1, 3), (2, 2), gated=True)).eval()
    wider.inherit(parent)
    assert torch.allclose(wider(*inputs), parent(*inputs), atol=1e-6)
    with pytest.raises(SystemExit, match="does not fit"):
        Network(RECIPES["xtrans"].architecture).inherit(parent)


@torch.no_grad()
def test_calibration_keeps_the_result_and_rounds_closer_to_it_than_plain_rounding():
    torch.manual_seed(0)
    network = Network(Architecture((16, 16), (0, 1), (1,), gated=True)).eval()
    inputs = inputs_for(network)
    exact = network(*inputs)
    calibrate(network, [CROP])
    assert torch.allclose(network(*inputs), exact, atol=1e-5)

    def with_8_bit_weights():
        for layer in network.modules():
            layer.quantised = isinstance(layer, Conv)
        return network(*inputs)

    plain = with_8_bit_weights()
    round_weights(network, [CROP])
    assert torch.allclose(network(*inputs), with_8_bit_weights(), atol=1e-5)
    assert (network(*inputs) - exact).norm() < 0.8 * (plain - exact).norm()


def test_a_teacher_supplies_most_of_the_target():
    teacher = Checkpoint.load(WEIGHTS / "balanced.pt").network
    batch = training_batch([CROP], 2, 48, teacher.packing.pattern, np.random.default_rng(0))
    target = taught(batch, teacher)
    assert 0 < (target - teacher(*batch[:4])).norm() < (target - batch.truth).norm() / 2
    alone, with_teacher = (picture_loss(target, batch, each) for each in (None, target))
    assert with_teacher == pytest.approx(alone)
