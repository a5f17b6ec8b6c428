package ingest

import (
	"bytes"
	"crypto/sha256"
	"crypto/tls"
	"encoding/hex"
	"errors"
	"strings"
)

func (s Source) fingerprint() []byte {
	sum, err := hex.DecodeString(strings.ReplaceAll(s.Fingerprint, ":", ""))
	if err != nil {
		return nil
	}
	return sum
}

// tlsConfig pins the certificate if the source has a fingerprint, since cameras sign their own.
func (s Source) tlsConfig() *tls.Config {
	if s.Fingerprint == "" {
		return nil
	}
	return &tls.Config{
		InsecureSkipVerify: true, // VerifyConnection takes its place
		VerifyConnection: func(c tls.ConnectionState) error {
			if sum := sha256.Sum256(c.PeerCertificates[0].Raw); !bytes.Equal(sum[:], s.fingerprint()) {
				return &tls.CertificateVerificationError{UnverifiedCertificates: c.PeerCertificates, Err: errors.New("wrong fingerprint")}
			}
			return nil
		},
	}
}
