"""A private certificate authority."""

from datetime import UTC, datetime, timedelta

import grpc
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat


class Authority:
    def __init__(self, name):
        self.name = x509.Name.from_rfc4514_string(f"CN={name}")
        self.key = ec.generate_private_key(ec.SECP256R1())
        self.pem = self.sign(self.name, self.key, x509.BasicConstraints(ca=True, path_length=None), 30).decode()

    def credentials(self, name: x509.GeneralName, days_left=30):
        """What a grpcio server needs in order to prove `name`."""
        return grpc.ssl_server_credentials([self.issue(name, days_left)])

    def issue(self, name: x509.GeneralName, days_left=30):
        """A private key and its certificate, both in PEM."""
        key = ec.generate_private_key(ec.SECP256R1())
        subject = x509.Name.from_rfc4514_string("CN=engine")
        certificate = self.sign(subject, key, x509.SubjectAlternativeName([name]), days_left)
        private = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
        return private, certificate

    def sign(self, subject, key, extension, days_left):
        now = datetime.now(UTC)
        builder = x509.CertificateBuilder(
            issuer_name=self.name,
            subject_name=subject,
            public_key=key.public_key(),
            serial_number=x509.random_serial_number(),
            not_valid_before=now - timedelta(days=30),
            not_valid_after=now + timedelta(days=days_left),
        )
        signed = builder.add_extension(extension, critical=False).sign(self.key, hashes.SHA256())
        return signed.public_bytes(Encoding.PEM)
