// Generated from the public types by scripts/prop-types.js. Do not edit.
export const TYPES = {
  "AcmeServer": {"kind":"class","factories":["custom"]},
  "AcmeServer.custom": {"kind":"call","fields":{"directoryUrl":"string","options?":"AcmeServerOptions"}},
  "AcmeServerOptions": {"kind":"struct","fields":{"caBundle?":"string","externalAccountBinding?":"ExternalAccountBinding"}},
  "ComputeResources": {"kind":"struct","fields":{"requests?":"string{}","limits?":"string{}"}},
  "ExternalAccountBinding": {"kind":"struct","fields":{"keyId":"string","hmacKey":"SecretKeyRef"}},
  "IIssuer": {"kind":"interface","members":["requestCertificate"]},
  "SecretKeyRef": {"kind":"struct","fields":{"name":"string","key":"string"}},
  "TlsRequest": {"kind":"struct","fields":{"secretName":"string","dnsNames":"string[]","namespace?":"string"}},
} as const;
