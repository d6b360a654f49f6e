"""The guides' commands run, and print what the guides show."""

import sysconfig

from following import follow, missing
from packing import mail_of
from support import copy_workspace

from docseam.demo.archive import write_dossier

PROGRAMS = sysconfig.get_path("scripts")


def write_mail(folder):
    write_dossier(folder / "mail/scan.pdf", documents=3, scanned=0.34, seed=2)
    write_dossier(attached := folder / "bundle.pdf", documents=1, scanned=0, seed=3)
    (folder / "mail/message.eml").write_bytes(bytes(mail_of({"copy.pdf": attached.read_bytes()})))
    (folder / "mail/invoice.pdf").write_text("<!DOCTYPE html><html><title>Log in</title></html>")


def test_only_scores_and_spacing_may_differ():
    shown = ["1-2  deed  0.998  a.pdf", "...", "12 documents", "1-2 lease"]
    assert missing(shown, "1-2 deed 0.5 review a.pdf\n11 documents") == shown[2:]


def test_the_days_mail_is_split_and_filed(tmp_path):
    write_mail(tmp_path)
    follow("guide-mail.md", tmp_path, PROGRAMS)
    assert len(list(tmp_path.glob("filed/*/*.pdf"))) == 4
    assert len(list(tmp_path.glob("delivered/scan-*/*.pdf"))) == 3


def test_an_archive_is_trained_and_kept_current_and_its_runs_are_compared(demo, tmp_path):
    copy_workspace(demo.root, tmp_path / "demo")
    root = follow("guide-train.md", tmp_path, PROGRAMS, {"docseam demo": demo.stdout + demo.stderr})
    follow("guide-compare.md", root, PROGRAMS)
    drawn = (root / "dvc_plots/index.html").read_text()
    for plot in ("accuracy", "confusion", "calibration_svm", "loss_hybrid-1"):
        assert f"reports_plots_{plot}_json" in drawn
