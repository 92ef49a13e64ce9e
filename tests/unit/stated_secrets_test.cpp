#include <gmock/gmock.h>

#include "support/process.hpp"
#include "support/secrets.hpp"

namespace launchmatrix {
namespace {

Secrets command_secrets(Secrets known, const Strings& words) {
  known.add_command(words);
  return known;
}

TEST(StatedSecrets, AreFoundInOptionsInBothFormsAndInHeaders) {
  const Strings words{"train",
                      "--token=hf_OPTION12345",
                      "--password",
                      "pw",
                      "--hub_token",
                      "hf_WORD 12345",
                      "--wandb-api-key=k",
                      "Authorization: Bearer BEARER9999",
                      "--webhookUrl=https://example.org/T0/B0"};
  const auto secrets = command_secrets({}, words);
  EXPECT_EQ(join(secrets.hide_each(words), " "),
            "train --token=[hidden] --password [hidden] --hub_token [hidden] --wandb-api-key=[hidden] Authorization: "
            "Bearer [hidden] --webhookUrl=[hidden]");
  EXPECT_EQ(secrets.hide("bad token hf_OPTION12345"), "bad token [hidden]");
  EXPECT_EQ(Secrets().hide("python a.py --hub_token X --password='a b' -n 2"),
            "python a.py --hub_token [hidden] --password='[hidden]' -n 2");
  const Environment variables{{"TOKEN", "1"},         {"PASSWORD", "2"},     {"HUB_TOKEN", "3"},
                              {"WANDB_API_KEY", "4"}, {"BEARER_TOKEN", "5"}, {"WEBHOOK_URL", "6"}};
  EXPECT_EQ(capture({"bash", "-c", "echo " + secrets.shell_words(words)}, variables).out,
            "train --token=1 --password 2 --hub_token 3 --wandb-api-key=4 Authorization: Bearer 5 --webhookUrl=6\n");
}

TEST(StatedSecrets, AreNotOptionsThatOnlyHoldSuchAWord) {
  const std::string text =
      "--token-file t.txt --max-tokens 8 --tokenizer=bert-base --eos_token=END --auth-type basic "
      "--password --next --no-password ./program";
  EXPECT_EQ(Secrets().hide(text), text);
}

TEST(SecretNames, AreMatchedByWholeWords) {
  for (const char* name :
       {"HF_TOKEN", "MYSQL_PWD", "PGPASSWORD", "SLACK_WEBHOOK_URL", "AWS_SECRET_ACCESS_KEY", "APIKEY", "npm_authToken"})
    EXPECT_TRUE(looks_secret(name)) << name;
  for (const char* name : {"TOKENIZERS_PARALLELISM", "UCX_RKEY_PTR_SEG_SIZE", "MAX_TOKENS", "PWD", "OLDPWD", "KEYBOARD",
                           "NCCL_IB_PKEY", "BYPASS_CACHE"})
    EXPECT_FALSE(looks_secret(name)) << name;
}

TEST(StatedSecrets, HidesWhatATextItselfAssigns) {
  EXPECT_EQ(Secrets(current_environment())
                .hide(R"(A_KEY=x B_PASS="a b" --export=ALL,C_JWT=y=z,N=1 https://me:pw@example.org)"),
            R"(A_KEY=[hidden] B_PASS="[hidden]" --export=ALL,C_JWT=[hidden],N=1 https://[hidden]@example.org)");
}

TEST(StatedSecrets, LeavesOptionsReferencesAndAdviceAlone) {
  const std::string text = R"(--sort-key=3 A_KEY=$B 'A_KEY='"${A_KEY:?}" KEY_FILE=/ as KEY=VALUE. = "A_KEY=" B_KEY=)";
  EXPECT_EQ(Secrets(current_environment()).hide(text), text);
}

TEST(StatedSecrets, KnowsEveryValueOfAVariableAlsoInQuotes) {
  Secrets secrets(current_environment());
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
  EXPECT_EQ(Secrets(current_environment()).hide(command), command);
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
  EXPECT_EQ(Secrets(current_environment()).hide(command_secrets({}, words).shell_words(words)), join(words, " "));
  EXPECT_EQ(Secrets(current_environment()).hide("db_password=x"), "db_password=[hidden]");
}

}  // namespace
}  // namespace launchmatrix
