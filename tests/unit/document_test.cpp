#include "base/document.h"

#include <gtest/gtest.h>

#include "refusal.h"

namespace steelyard {
namespace {

TEST(Document, JsonKeepsEveryDigitAndTheOrderOfKeys) {
  const std::string text = R"({"z":1234567890123456.78,"a":[9007199254740993,-1e400,null,true],"é":"\"\n\u0001"})";
  EXPECT_EQ(parse_json(text).dump(), text);
}

TEST(Document, ValuesKnowTheirLines) {
  EXPECT_EQ(parse_json("{\n\"a\":\n  [1,\n2]}\n\n")["a"].items()[1].line(), 4);
  EXPECT_EQ(parse_yaml("a:\n  - 1\n  - |\n    two\n")[0]["a"].items()[1].line(), 4);
}

TEST(Document, YamlReadsPlainScalarsAsVersion12Does) {
  EXPECT_EQ(parse_yaml("[no, on, 007, 1.50, '1', ~, True, 2024-01-01]")[0].dump(),
            R"(["no","on","007",1.50,"1",null,true,"2024-01-01"])");
}

TEST(Document, YamlResolvesAnchorsAndMerges) {
  EXPECT_EQ(parse_yaml("a: &x {p: 1, q: 2}\nb: {<<: *x, q: 3}")[0]["b"].dump(), R"({"q":3,"p":1})");
}

TEST(Document, JsonEscapesThatYamlLacksAreRead) {
  EXPECT_EQ(parse_yaml_or_json("\uFEFF{\t\"a\": \"\\ud83d\\ude00\"}")[0]["a"].text(), "\U0001F600");
}

TEST(Document, FaultsAreRefusedWithTheirLine) {
  for (const char* text : {"a: 1\na: 2", "a: 1\nb: \xff", "a: 1\nb: c: d", "a: 1\nb: *nowhere", "{\"a\": 1,\n\"a\": 2}",
                           "{\"a\":\n}", "{\"a\": 1}\nx", "{\"a\":\n\"\xff\"}", "{\"a\":\n[1"}) {
    EXPECT_EQ(refusal([&] { parse_yaml_or_json(text); }).line, 2) << text;
  }
}

TEST(Document, BombsAreRefused) {
  std::string laughs = "a0: &a0 [x, x]\n";
  for (int i = 1; i < 40; ++i) {
    const std::string before = "*a" + std::to_string(i - 1);
    laughs.append("a").append(std::to_string(i)).append(": &a").append(std::to_string(i));
    laughs.append(" [").append(before).append(", ").append(before).append("]\n");
  }
  EXPECT_TRUE(refusal([&] { parse_yaml(laughs); }).message.contains("Aliases"));
  EXPECT_TRUE(refusal([&] { parse_yaml(std::string(100'000, '[')); }).message.contains("nested"));
  EXPECT_TRUE(refusal([&] { parse_json(std::string(100'000, '[')); }).message.contains("nested"));
}

TEST(Document, BytesThatAreNotTextAreNeverWritten) {
  EXPECT_EQ(Json("a\xff").dump(), R"("a\ufffd")");
}

}  // namespace
}  // namespace steelyard
