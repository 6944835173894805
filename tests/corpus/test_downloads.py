import hashlib
import random
import shutil
import ssl
import subprocess
import zipfile

import pytest
import tenacity

from scionmt.errors import UserError
from scionmt.files import read_json, write_json
from scionmt.steps import download as step
from scionmt.study.specs import Download
from tests.hosts import serving

BODY = random.Random(0).randbytes(300_000)
SHA256 = f"sha256:{hashlib.sha256(BODY).hexdigest()}"


@pytest.fixture
def host(monkeypatch):
    monkeypatch.setattr(tenacity.nap.time, "sleep", lambda seconds: None)
    with serving() as server:
        server.files["/a.zip"] = BODY
        yield server


def fetch(host, folder, **spec):
    summary = step.run(Download(**{"url": f"{host.url}/a.zip"} | spec), folder)
    write_json(folder / "summary.json", summary)
    return step.downloaded(folder)[0].read_bytes()


def test_retries_and_resumes(host, tmp_path):
    host.faults["/a.zip"] = [500, "cut", 429, "cut"]
    assert fetch(host, tmp_path) == BODY
    assert [start for _, start in host.requests] == [
        None,
        None,
        "bytes=150000-",
        "bytes=150000-",
        "bytes=225000-",
    ]
    assert read_json(tmp_path / "summary.json")["files"] == {"0.a.zip": SHA256}
    assert "MB" in read_json(tmp_path / "progress.json")["words"]


def test_a_server_without_ranges_starts_over(host, tmp_path):
    host.faults["/a.zip"] = ["cut", "no ranges"]
    assert fetch(host, tmp_path) == BODY


@pytest.mark.parametrize("then", [BODY, BODY[::-1]], ids=["same", "changed"])
def test_a_part_never_passes_for_a_whole_and_serves_the_next_run(host, tmp_path, then):
    host.faults["/a.zip"] = ["cut", *[503] * 7]
    with pytest.raises(UserError, match=r"503 .* 8 tries"):
        fetch(host, tmp_path)
    assert not (tmp_path / "0.a.zip").exists()
    host.files["/a.zip"] = then
    assert fetch(host, tmp_path) == then
    assert host.requests[-1][1] == "bytes=150000-"


@pytest.mark.parametrize(("fault", "message"), [(404, "answered 404"), ("page", "a web page")])
def test_lasting_faults_are_not_retried(host, tmp_path, fault, message):
    host.faults["/a.zip"] = [fault]
    with pytest.raises(UserError, match=message):
        fetch(host, tmp_path)
    assert len(host.requests) == 1


def test_checksums_given_and_recorded(host, tmp_path):
    with pytest.raises(UserError, match="its md5 is"):
        fetch(host, tmp_path, checksum="md5:" + "0" * 32)
    assert fetch(host, tmp_path) == BODY

    (tmp_path / "0.a.zip").write_bytes(BODY[:-1])
    with pytest.raises(UserError, match="has changed"):
        step.downloaded(tmp_path)
    assert not (tmp_path / "summary.json").exists()

    host.files["/a.zip"] = b"another corpus"
    with pytest.raises(UserError, match=f"not {SHA256[7:]}"):
        fetch(host, tmp_path)


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make a certificate")
def test_tls_is_verified(tmp_path, monkeypatch):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    make = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test"
    make += " -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(
        [*make.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    with serving(context) as host:
        host.files["/a.zip"] = BODY
        with pytest.raises(UserError, match="can't be trusted"):
            fetch(host, tmp_path)
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(certificate))
        assert fetch(host, tmp_path) == BODY


def test_a_wheel_is_fetched_by_name_and_hash(tmp_path, monkeypatch):
    wheel = tmp_path / "toy-1.0-py3-none-any.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        archive.writestr(
            "toy-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: toy\nVersion: 1.0\n"
        )
        archive.writestr("toy-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nTag: py3-none-any\n")
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    with pytest.raises(UserError, match="DO NOT MATCH THE HASHES"):
        step.run(Download(wheel="toy==1.0", checksum=SHA256), tmp_path / "job")
    checksum = f"sha256:{hashlib.sha256(wheel.read_bytes()).hexdigest()}"
    assert step.run(Download(wheel="toy==1.0", checksum=checksum), tmp_path / "job") == {
        "files": {wheel.name: checksum}
    }
