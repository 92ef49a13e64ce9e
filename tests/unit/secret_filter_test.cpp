#include "harness/secret_filter.hpp"

#include <gmock/gmock.h>

#include "support/process.hpp"

namespace launchmatrix {
namespace {

TEST(SecretFilter, HidesWhatATextItselfAssigns) {
  EXPECT_EQ(SecretFilter().hide(R"(A_KEY=x B_PASS="a b" --export=ALL,C_JWT=y=z,N=1 https://me:pw@example.org)"),
            R"(A_KEY=[hidden] B_PASS="[hidden]" --export=ALL,C_JWT=[hidden],N=1 https://[hidden]@example.org)");
}

TEST(SecretFilter, LeavesOptionsReferencesAndAdviceAlone) {
  const std::string text = R"(--sort-key=3 A_KEY=$B 'A_KEY='"${A_KEY:?}" KEY_FILE=/ as KEY=VALUE. = "A_KEY=" B_KEY=)";
  EXPECT_EQ(SecretFilter().hide(text), text);
}

TEST(SecretFilter, KnowsEveryValueOfAVariableAlsoInQuotes) {
  SecretFilter secrets;
  secrets.add({{"A_TOKEN", "it's-the-first"}});
  secrets.add_stated("A_TOKEN=second-one; A_TOKEN=second-one-longer");
  EXPECT_EQ(secrets.hide(shell_join({"it's-the-first", "second-one-longer", "second-one"})),
            "'[hidden]' [hidden] [hidden]");
}

TEST(CommandSecrets, ComeFromTheEnvironmentWhenTheCommandRuns) {
  const Strings words{"env", "A_TOKEN=s3cr3t-token", "USE_AUTH=1", "printenv", "A_TOKEN", "USE_AUTH"};
  const auto command = command_secrets({}, words).shell_words(words);
  EXPECT_THAT(command, testing::Not(testing::HasSubstr("s3cr3t")));
  EXPECT_EQ(capture({"bash", "-c", command}, {{"A_TOKEN", "s3cr3t-token"}, {"USE_AUTH", "1"}}).out,
            "s3cr3t-token\n1\n");
  EXPECT_EQ(SecretFilter().hide(command), command);
}

TEST(CommandSecrets, AreWholeWhateverTheyHold) {
  const Environment variables{{"A_TOKEN", "longpart1,rest of it"}};
  for (const auto& known : {Secrets(variables), Secrets()}) {
    const Strings words{"echo", "A_TOKEN=longpart1,rest of it"};
    const auto command = command_secrets(known, words).shell_words(words);
    EXPECT_THAT(command, testing::Not(testing::HasSubstr("rest")));
    EXPECT_EQ(capture({"bash", "-c", command}, variables).out, words[1] + "\n");
  }
  EXPECT_EQ(command_secrets(Secrets(variables), {"A_TOKEN=another-value"}).hide("another-value longpart1,rest of it"),
            "[hidden] [hidden]");
}

TEST(CommandSecrets, AreNotAProgramsOrdinaryArguments) {
  const Strings words{"train", "tokenizer=bert-base-uncased", "max_tokens=4096", "sort_key=name"};
  EXPECT_EQ(SecretFilter().hide(command_secrets({}, words).shell_words(words)), join(words, " "));
  EXPECT_EQ(SecretFilter().hide("db_password=x"), "db_password=[hidden]");
}

}  // namespace
}  // namespace launchmatrix
