"""Segment a library of assets on a Dask cluster: `python library.py OUT ASSET...`."""

import sys
from pathlib import Path

from dask.distributed import Client

import meshseg


def segment_asset(path: Path) -> meshseg.Segmentation:
    # Dask spreads the assets over the cores, so each one keeps to a single thread.
    return meshseg.segment(meshseg.load(path, threads=1), threads=1)


if __name__ == "__main__":
    out, *assets = map(Path, sys.argv[1:])
    with Client(dashboard_address=None) as client:  # or the address of your own scheduler
        for asset, future in zip(assets, client.map(segment_asset, assets), strict=True):
            result = future.result()
            result.save(out / asset.name)
            print(asset.name, result.parts)
