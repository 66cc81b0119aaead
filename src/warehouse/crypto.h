// What signing in to a warehouse needs of OpenSSL.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/json.h"

struct evp_pkey_st;

namespace steelyard {

/// The file of the authorities that OpenSSL trusts by default.
std::string system_authorities();

std::string base64(std::string_view bytes);

class RsaKey {
 public:
  /// Nothing where `pem` holds no RSA private key that `password` opens.
  static std::optional<RsaKey> read(std::string_view pem, const std::string& password);

  /// A JSON Web Token, signed with RS256, that holds `claims` and is good from now for a little under an hour.
  std::string signed_token(Json claims) const;
  /// The SHA-256 of the public key, in base 64.
  std::string fingerprint() const;

 private:
  std::shared_ptr<evp_pkey_st> key_;
};

}  // namespace steelyard
