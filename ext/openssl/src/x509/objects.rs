//! The names that OpenSSL gives to object identifiers.

/// The identifier, the short name and the long one.
#[rustfmt::skip]
static OBJECTS: &[(&str, &str, &str)] = &[
    ("2.5.4.3", "CN", "commonName"),
    ("2.5.4.4", "SN", "surname"),
    ("2.5.4.5", "serialNumber", "serialNumber"),
    ("2.5.4.6", "C", "countryName"),
    ("2.5.4.7", "L", "localityName"),
    ("2.5.4.8", "ST", "stateOrProvinceName"),
    ("2.5.4.9", "street", "streetAddress"),
    ("2.5.4.10", "O", "organizationName"),
    ("2.5.4.11", "OU", "organizationalUnitName"),
    ("2.5.4.12", "title", "title"),
    ("2.5.4.13", "description", "description"),
    ("2.5.4.15", "businessCategory", "businessCategory"),
    ("2.5.4.17", "postalCode", "postalCode"),
    ("2.5.4.41", "name", "name"),
    ("2.5.4.42", "GN", "givenName"),
    ("2.5.4.43", "initials", "initials"),
    ("2.5.4.46", "dnQualifier", "dnQualifier"),
    ("2.5.4.65", "pseudonym", "pseudonym"),
    ("2.5.4.97", "organizationIdentifier", "organizationIdentifier"),
    ("0.9.2342.19200300.100.1.1", "UID", "userId"),
    ("0.9.2342.19200300.100.1.25", "DC", "domainComponent"),
    ("1.2.840.113549.1.9.1", "emailAddress", "emailAddress"),
    ("1.3.6.1.4.1.311.60.2.1.1", "jurisdictionL", "jurisdictionLocalityName"),
    ("1.3.6.1.4.1.311.60.2.1.2", "jurisdictionST", "jurisdictionStateOrProvinceName"),
    ("1.3.6.1.4.1.311.60.2.1.3", "jurisdictionC", "jurisdictionCountryName"),
    ("2.5.29.14", "subjectKeyIdentifier", "X509v3 Subject Key Identifier"),
    ("2.5.29.15", "keyUsage", "X509v3 Key Usage"),
    ("2.5.29.16", "privateKeyUsagePeriod", "X509v3 Private Key Usage Period"),
    ("2.5.29.17", "subjectAltName", "X509v3 Subject Alternative Name"),
    ("2.5.29.18", "issuerAltName", "X509v3 Issuer Alternative Name"),
    ("2.5.29.19", "basicConstraints", "X509v3 Basic Constraints"),
    ("2.5.29.30", "nameConstraints", "X509v3 Name Constraints"),
    ("2.5.29.31", "crlDistributionPoints", "X509v3 CRL Distribution Points"),
    ("2.5.29.32", "certificatePolicies", "X509v3 Certificate Policies"),
    ("2.5.29.32.0", "anyPolicy", "X509v3 Any Policy"),
    ("2.5.29.35", "authorityKeyIdentifier", "X509v3 Authority Key Identifier"),
    ("2.5.29.37", "extendedKeyUsage", "X509v3 Extended Key Usage"),
    ("2.5.29.37.0", "anyExtendedKeyUsage", "Any Extended Key Usage"),
    ("1.3.6.1.5.5.7.1.1", "authorityInfoAccess", "Authority Information Access"),
    ("1.3.6.1.5.5.7.3.1", "serverAuth", "TLS Web Server Authentication"),
    ("1.3.6.1.5.5.7.3.2", "clientAuth", "TLS Web Client Authentication"),
    ("1.3.6.1.5.5.7.3.3", "codeSigning", "Code Signing"),
    ("1.3.6.1.5.5.7.3.4", "emailProtection", "E-mail Protection"),
    ("1.3.6.1.5.5.7.3.8", "timeStamping", "Time Stamping"),
    ("1.3.6.1.5.5.7.3.9", "OCSPSigning", "OCSP Signing"),
    ("1.3.6.1.5.5.7.48.1", "OCSP", "OCSP"),
    ("1.3.6.1.5.5.7.48.2", "caIssuers", "CA Issuers"),
    ("2.16.840.1.113730.1.1", "nsCertType", "Netscape Cert Type"),
    ("2.16.840.1.113730.1.13", "nsComment", "Netscape Comment"),
];

pub fn short_name(oid: &str) -> &str {
    OBJECTS.iter().find(|object| object.0 == oid).map_or(oid, |object| object.1)
}

pub fn long_name(oid: &str) -> &str {
    OBJECTS.iter().find(|object| object.0 == oid).map_or(oid, |object| object.2)
}

pub struct SignatureKind {
    pub oid: &'static str,
    pub short_name: &'static str,
    pub long_name: &'static str,
    /// OpenSSL's own number for it.
    pub number: i64,
    pub digest: &'static str,
}

const fn kind(
    oid: &'static str,
    [short_name, long_name]: [&'static str; 2],
    number: i64,
    digest: &'static str,
) -> SignatureKind {
    SignatureKind { oid, short_name, long_name, number, digest }
}

pub static SIGNATURE_KINDS: [SignatureKind; 13] = [
    kind("1.2.840.113549.1.1.4", ["RSA-MD5", "md5WithRSAEncryption"], 8, "md5"),
    kind("1.2.840.113549.1.1.5", ["RSA-SHA1", "sha1WithRSAEncryption"], 65, "sha1"),
    kind("1.2.840.113549.1.1.10", ["RSASSA-PSS", "rsassaPss"], 912, ""),
    kind("1.2.840.113549.1.1.11", ["RSA-SHA256", "sha256WithRSAEncryption"], 668, "sha256"),
    kind("1.2.840.113549.1.1.12", ["RSA-SHA384", "sha384WithRSAEncryption"], 669, "sha384"),
    kind("1.2.840.113549.1.1.13", ["RSA-SHA512", "sha512WithRSAEncryption"], 670, "sha512"),
    kind("1.2.840.113549.1.1.14", ["RSA-SHA224", "sha224WithRSAEncryption"], 671, "sha224"),
    kind("1.2.840.10045.4.1", ["ecdsa-with-SHA1"; 2], 416, "sha1"),
    kind("1.2.840.10045.4.3.1", ["ecdsa-with-SHA224"; 2], 793, "sha224"),
    kind("1.2.840.10045.4.3.2", ["ecdsa-with-SHA256"; 2], 794, "sha256"),
    kind("1.2.840.10045.4.3.3", ["ecdsa-with-SHA384"; 2], 795, "sha384"),
    kind("1.2.840.10045.4.3.4", ["ecdsa-with-SHA512"; 2], 796, "sha512"),
    kind("1.3.101.112", ["ED25519"; 2], 1087, ""),
];
