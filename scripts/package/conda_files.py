"""Says which conda package a file of an environment came from, and copies that package's licence."""

import json
import shutil
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, order=True)
class Package:
    name: str
    version: str
    build: str
    licence: str
    environment: Path
    unpacked: Path

    def licence_files(self) -> dict[str, Path]:
        if not self.unpacked.exists():
            raise SystemExit(f"{self.name} has left conda's cache, with its licence. Delete {self.environment}.")
        folder = self.unpacked / "info" / "licenses"
        files = {str(file.relative_to(folder)): file for file in folder.rglob("*") if file.is_file()}
        return files or {file.name: file for file in (self.unpacked / "share" / "licenses").glob("*/*")}

    def home(self) -> str:
        return str(json.loads((self.unpacked / "info" / "about.json").read_text()).get("home", ""))


class Environment:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.packages: dict[str, Package] = {}
        self.owners: dict[Path, Package] = {}
        for record in (json.loads(file.read_text()) for file in folder.glob("conda-meta/*.json")):
            name, version, build, licence = (record[key] for key in ("name", "version", "build", "license"))
            package = Package(name, version, build, licence, folder, Path(record["extracted_package_dir"]))
            self.packages[name] = package
            self.owners |= {folder / file: package for file in record["files"]}


def copy_licence(files: dict[str, Path], folder: Path) -> None:
    for name, file in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, folder / name)
