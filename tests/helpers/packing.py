"""ZIP archives and e-mails to split."""

import io
import zipfile
from email.message import EmailMessage


def zip_of(files, method=zipfile.ZIP_STORED):
    with zipfile.ZipFile(content := io.BytesIO(), "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def mail_of(files):
    """A value is a file's bytes, or a message to forward."""
    mail = EmailMessage()
    mail["From"], mail["Subject"] = "scanner@example.org", "Scans"
    mail.set_content("See the attachments.")
    for name, data in files.items():
        kind = {"maintype": "application", "subtype": "octet-stream"} if isinstance(data, bytes) else {}
        mail.add_attachment(data, filename=name, **kind)
    return mail
