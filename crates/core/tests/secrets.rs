//! What is masked and what is left. Credentials are put together here, so that the source has none.

mod seeded;

use proptest::prelude::*;
use seqthink_core::secrets::{MASK, mask, mask_json};
use serde_json::json;

const ALPHANUMERIC: &str = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
const HEX: &str = "0123456789abcdef";

fn random(rng: &mut fastrand::Rng, alphabet: &str, length: usize) -> String {
    (0..length).map(|_| char::from(alphabet.as_bytes()[rng.usize(..alphabet.len())])).collect()
}

fn masked(text: &str) -> String {
    let mut result = text.to_owned();
    assert_eq!(mask(&mut result), result != text, "{text}");
    result
}

fn armour(verb: &str, kind: &str) -> String {
    format!("-----{verb} {kind}PRIVATE {}-----", "KEY")
}

fn tokens(rng: &mut fastrand::Rng) -> Vec<String> {
    let url_safe = &format!("{ALPHANUMERIC}-_");
    let formats = [
        ("AKIA", "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567", 16),
        ("AIza", url_safe, 35),
        ("ghp_", ALPHANUMERIC, 36),
        ("github_pat_", &format!("{ALPHANUMERIC}_"), 82),
        ("glpat-", url_safe, 20),
        ("sk-", ALPHANUMERIC, 48),
        ("sk-", HEX, 32),
        ("sk-proj-", url_safe, 156),
        ("sk-ant-api03-", url_safe, 95),
        ("sk_live_", ALPHANUMERIC, 24),
        ("xoxb-1234567890-1234567890-", ALPHANUMERIC, 24),
        ("npm_", ALPHANUMERIC, 36),
        ("hf_", &ALPHANUMERIC[..52], 34),
        ("pypi-AgEIcHlwaS5vcmc", url_safe, 120),
        ("dop_v1_", HEX, 64),
        ("sqt_", HEX, 64),
        (&format!("SG.{}.", random(rng, url_safe, 22)), url_safe, 43),
        (&format!("eyJhbGciOiJIUzI1NiJ9.eyJ{}.", random(rng, url_safe, 40)), url_safe, 43),
    ];
    formats
        .map(|(prefix, alphabet, length)| prefix.to_owned() + &random(rng, alphabet, length))
        .into()
}

#[test]
fn vendor_tokens_are_masked_wherever_they_stand() {
    let rng = &mut fastrand::Rng::with_seed(1);
    let settings =
        ["@", "Use @.", "KEY=@\n", "\"@\",", "a\\n@\\n", "密钥是@。", "?k%3D@&b", "`@` or @"];
    for token in (0..50).flat_map(|_| tokens(rng)) {
        for setting in settings {
            assert_eq!(
                masked(&setting.replace('@', &token)),
                setting.replace('@', MASK),
                "{token}"
            );
        }
    }
}

#[test]
fn credentials_are_known_by_their_labels() {
    let rng = &mut fastrand::Rng::with_seed(2);
    let base64 = &format!("{ALPHANUMERIC}+/");
    for (setting, alphabet, length) in [
        ("curl -H 'Authorization: Bearer @' x", ALPHANUMERIC, 32),
        ("authorization: bearer @.", HEX, 40),
        ("Authorization: Basic @", base64, 28),
        ("aws_secret_access_key = @", base64, 40),
        ("export AWS_SECRET_ACCESS_KEY=@", base64, 40),
        ("{\"SecretAccessKey\": \"@\"}", base64, 40),
        ("AccountName=a;AccountKey=@;Suffix=b", base64, 88),
        ("https://hooks.slack.com/services/@", ALPHANUMERIC, 24),
    ] {
        for _ in 0..20 {
            let text = setting.replace('@', &random(rng, alphabet, length));
            assert_eq!(masked(&text), setting.replace('@', MASK));
        }
    }
}

/// The lines of a table that come out wrong with any of twenty sets of made-up secrets.
fn wrong_lines(table: &str) -> Vec<String> {
    let rng = &mut fastrand::Rng::with_seed(6);
    let mut wrong_result = |line: &str| {
        let word = ["swordfish", "marzipan", "Tangerine"][rng.usize(..3)];
        let secrets = [
            ("‹word›", word.to_owned()),
            ("‹pw›", format!("{word}{}", rng.u32(1..3000))),
            ("‹sym›", format!("K7{}!{word}#", random(rng, "@%^*+/-_aZ", 4))),
            ("‹hex›", random(rng, HEX, 32)),
            ("‹key›", random(rng, ALPHANUMERIC, 24)),
        ];
        let mut text = line.replace('¶', "\n");
        let mut expected = text.replace("‹word› ‹word›", MASK);
        for (mark, secret) in secrets {
            (text, expected) = (text.replace(mark, &secret), expected.replace(mark, MASK));
        }
        Some(masked(&text)).filter(|result| *result != expected)
    };
    let lines = table.lines().filter(|line| !line.starts_with("# "));
    lines.filter_map(|line| (0..20).find_map(|_| wrong_result(line))).collect()
}

#[test]
fn labelled_values_are_masked_and_code_is_not() {
    assert_eq!(wrong_lines(include_str!("data/secrets.txt")), [""; 0]);
}

#[test]
fn a_long_value_and_a_list_of_cookies_are_masked_whole() {
    assert_eq!(masked(&format!("TOKEN={} x", "a1".repeat(900))), format!("TOKEN={MASK} x"));
    assert_eq!(masked("Cookie: sid=k3j4h5g6; csrf=p0o9i8\nx"), format!("Cookie: {MASK}\nx"));
}

#[test]
fn parameters_are_masked_by_their_keys() {
    let sent = |secret: &str, number: serde_json::Value| {
        json!({
            "password": secret, "db": { "clientSecret": [secret], "passwd": number },
            "args": ["--password", secret, "--host", "db"], "env": [{ "name": "API_KEY", "value": secret }],
            "max_tokens": 4096, "token": "while", "key": "user:1", "api_key": "${KEY}", "secret": true,
        })
    };
    let mut value = sent("open sesame", 123456.into());
    assert!(mask_json(&mut value));
    assert_eq!(value, sent(MASK, MASK.into()));
    assert!(!mask_json(&mut value));
}

#[test]
fn a_url_loses_only_its_password() {
    for password in ["hunter2", "123456", "p@ss:w0rd", "ab/cd+e==", "a#b?c!", "%40x", "пароль"]
    {
        for url in [
            "postgres://app:~@db.internal:5432/shop?a=b@c",
            "(redis://:~@cache), mail me@example.com",
            "https://a:~@one/,https://b:~@two",
            "jdbc:mysql://db/shop?user=app&password=~&ssl=true",
        ] {
            assert_eq!(masked(&url.replace('~', password)), url.replace('~', MASK));
        }
    }
}

#[test]
fn private_keys_are_masked_whole_cut_off_or_escaped() {
    let rng = &mut fastrand::Rng::with_seed(3);
    let lines = [64, 64, 64, 11].map(|length| random(rng, &format!("{ALPHANUMERIC}+/"), length));
    for kind in ["", "RSA ", "OPENSSH ", "ENCRYPTED "] {
        let (begin, end) = (armour("BEGIN", kind), armour("END", kind));
        for gap in ["\n", "\r\n", "\\n", " ", "\n    ", "\\n\" +\n\"", "\n12\t", "\n> "] {
            let body = lines.join(gap);
            let whole = format!("key: {begin}{gap}{body}{gap}{end} is it");
            assert_eq!(masked(&whole), format!("key: {MASK} is it"));
        }
        let body = lines.join("\n");
        assert_eq!(
            masked(&format!("{begin}\n{body}…\nIt is cut.")),
            format!("{MASK}…\nIt is cut.")
        );
        assert_eq!(masked(&format!("The tail:\n{body}\n{end}")), format!("The tail:\n{MASK}"));
        let headers = "Proc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,0123456789ABCDEF\n";
        assert_eq!(masked(&format!("{begin}\n{headers}\n{body}\n{end}")), MASK);
    }
}

#[test]
fn hashes_placeholders_and_code_stay() {
    let (begin, end) = (armour("BEGIN", "RSA "), armour("END", "RSA "));
    for text in [
        "commit 9fceb02d0ae598e95dc970b74767f19372d61af8, id 123e4567-e89b-12d3-a456-426614174000",
        "sha512-z4PhNX7vuL3xVChQ1m2AB9Yg5AULVxXcg/SpIdNs6c5H0NE8XYXysP+DGNKHfuwvY7kxvUdBeoGlODJ6+SfaPg==",
        "task-queue-worker-7d9f8b6c5d-x2k4p and disk-usage-threshold-percentage-2",
        "sk-learn-compatible-estimator-api-v2, sk-proj-is-the-prefix-of-project-keys",
        "hf_hub_download_with_progress_and_retries, npm_config_registry_url_override",
        "github_pat_expiry_warning_threshold_in_days_default, ASIA_PACIFIC_SOUTHEAST_REGION",
        "sk-ant-api03-your-key-goes-here-do-not-commit",
        &format!("ghp_{}", "x".repeat(36)),
        "Authorization: Bearer ${ACCESS_TOKEN}, Bearer YOUR_ACCESS_TOKEN_HERE_123",
        "the bearer authentication/authorization flow, Bearer process.env.OAUTH2_TOKEN",
        "basic ConnectionPoolManager2 usage; token 9fceb02d0ae598e95dc970b74767f19372d61af8",
        "postgres://user:password@localhost postgres://app:${DB_PASSWORD}@db mysql://a:<pw>@b",
        "amqp://{user}:{secret}@host redis://:$REDIS_PASS@host https://a:****@b a://%s:%s@%s",
        "http://localhost:5173/@vite/client http://[::1]:80/a@b http://host:${PORT}/@me",
        "ssh://git@example.com:team/repo@v1 docker://alpine:3.20@sha256:0a1b file://C:/a@b",
        "https://example.com/a:b@c https://example.com/reset?password=",
        &format!("It starts with {begin} and ends with {end}."),
        &format!("if pem.starts_with(\"{begin}\") {{ return parsePkcs1PrivateKey(pem); }}"),
        &format!("{begin}\n...\n{end}"),
        &format!("-----BEGIN CERTIFICATE-----\n{ALPHANUMERIC}\n-----END CERTIFICATE-----"),
    ] {
        assert_eq!(masked(text), text);
    }
}

#[test]
fn json_is_masked_in_keys_and_values_and_loses_no_member() {
    let rng = &mut fastrand::Rng::with_seed(4);
    let [a, b, c, ..] = &tokens(rng)[..] else { panic!() };
    let basic = format!("Basic {}", random(rng, ALPHANUMERIC, 24));
    let mut value = json!({a: 1, b: [c, {"Authorization": basic}], "plain": "text"});
    assert!(mask_json(&mut value));
    let second = json!([MASK, {"Authorization": format!("Basic {MASK}")}]);
    assert_eq!(value, json!({MASK: 1, format!("{MASK} 2"): second, "plain": "text"}));
    assert!(!mask_json(&mut value));
}

#[test]
fn a_large_text_of_near_secrets_is_read_in_one_pass() {
    let (begin, end) = (armour("BEGIN", ""), armour("END", ""));
    for piece in ["sk-", "eyJ-", "a://b:", "-", "Bearer ", "=", &begin, &end]
        .into_iter()
        .chain(["cio-", "token=a(", "key=", "pwd=' ", "curl -u "])
    {
        let text = piece.repeat((256 << 10) / piece.len());
        assert_eq!(masked(&text), text);
    }
}

fn jumble() -> impl Strategy<Value = String> {
    let mut pieces = tokens(&mut fastrand::Rng::with_seed(5));
    pieces.extend([armour("BEGIN", ""), armour("END", ""), ALPHANUMERIC.into(), MASK.into()]);
    let marks = "a://|:|@|/|.|-|=|é|\n|\\n| |Bearer |?password=|pw1|Authorization: Basic |PASSWORD=|token: |\"|'|;|&|(|)|curl -u |Cookie: ";
    pieces.extend(marks.split('|').flat_map(|it| [it.to_owned(), it.to_owned()]));
    prop::collection::vec(prop::sample::select(pieces), 0..14).prop_map(|it| it.concat())
}

proptest! {
    #![proptest_config(seeded::config(2000))]

    #[test]
    fn masking_twice_changes_nothing(text in jumble()) {
        let once = masked(&text);
        prop_assert_eq!(masked(&once), once);
        let mut value = json!({ "password": text, "token": text, "key": text });
        mask_json(&mut value);
        prop_assert!(!mask_json(&mut value), "{}", value);
    }
}
