//! Credentials known by their shape: tokens with an issuer's prefix, webhook addresses and JWTs.

use std::ops::Range;

use super::scan::{Spans, head, is_name_byte as is_url_safe, span};
use super::value::{is_placeholder, looks_random, parts};

/// No credential here is a shorter run of token characters, and few words are as long.
const SHORTEST: usize = 16;
/// A body is judged by this many bytes, so that a text of nothing but prefixes takes linear time.
const JUDGED_BYTES: usize = 64;

const WEBHOOKS: [&str; 3] = [
    "//hooks.slack.com/services/",
    "//discord.com/api/webhooks/",
    "//discordapp.com/api/webhooks/",
];

#[derive(Clone, Copy)]
enum Body {
    Alphanumeric,
    Hex,
    /// Capitals and digits, of exactly the length given.
    Capitals,
    /// With `-` and `_`.
    UrlSafe,
    /// With `.` as well.
    Dotted,
}

/// The body and its least length for a prefix. `is_plain` marks a prefix that names begin with too.
struct Format {
    body: Body,
    least: usize,
    is_plain: bool,
}

/// The format of the token that starts here, with the length of its prefix.
fn format_at(text: &[u8]) -> Option<(usize, Format)> {
    use Body::*;
    let of = |prefixes: &[&str], body, least, is_plain| {
        let prefix = prefixes.iter().find(|prefix| text.starts_with(prefix.as_bytes()))?;
        Some((prefix.len(), Format { body, least, is_plain }))
    };
    let marked = |prefixes: &[&str], body, least| of(prefixes, body, least, false);
    let plain = |prefixes: &[&str], body, least| of(prefixes, body, least, true);
    match text.first()? {
        b'A' => marked(&["AKIA", "ASIA", "ABIA", "ACCA"], Capitals, 16) // AWS
            .or_else(|| marked(&["AIza"], UrlSafe, 30)) // Google
            .or_else(|| marked(&["AGE-SECRET-KEY-1"], Alphanumeric, 50))
            .or_else(|| marked(&["ATATT3"], UrlSafe, 60)), // Atlassian
        b'G' => marked(&["GOCSPX-"], UrlSafe, 24),
        b'N' => marked(&["NRAK-"], Alphanumeric, 27), // New Relic
        b'P' => marked(&["PMAK-"], UrlSafe, 50),      // Postman
        b'S' => plain(&["SG."], Dotted, 60).or_else(|| marked(&["SK"], Hex, 32)), // SendGrid, Twilio
        b'c' => {
            plain(&["cio"], Alphanumeric, 32).filter(|_| span(head(text, 36), is_url_safe) == 35)
        }
        b'd' => marked(&["dop_v1_", "doo_v1_", "dor_v1_"], Hex, 60) // DigitalOcean
            .or_else(|| marked(&["dapi"], Hex, 32)) // Databricks
            .or_else(|| marked(&["dckr_pat_", "dckr_oat_"], UrlSafe, 24))
            .or_else(|| plain(&["dp.pt.", "dp.st.", "dp.sa."], Dotted, 40)), // Doppler
        b'f' => plain(&["figd_"], UrlSafe, 36),
        b'g' => marked(&["ghp_", "gho_", "ghu_", "ghs_", "ghr_"], Alphanumeric, 30)
            .or_else(|| plain(&["github_pat_"], UrlSafe, 40))
            .or_else(|| marked(&["glpat-", "glptt-", "gldt-", "glrt-"], Dotted, 20)) // GitLab
            .or_else(|| plain(&["glsa_", "glc_"], UrlSafe, 32)) // Grafana
            .or_else(|| marked(&["gsk_"], Alphanumeric, 40)), // Groq
        b'h' => {
            marked(&["hf_"], Alphanumeric, 30).or_else(|| plain(&["hvs.", "hvb."], UrlSafe, 24))
        }
        b'l' => marked(&["lin_api_"], Alphanumeric, 36).or_else(|| plain(&["lsv2_"], UrlSafe, 40)),
        b'n' => marked(&["npm_", "ntn_", "nfp_"], Alphanumeric, 34), // npm, Notion, Netlify
        b'p' => marked(&["pypi-AgE"], UrlSafe, 40)
            .or_else(|| marked(&["pplx-"], Alphanumeric, 40))
            .or_else(|| plain(&["pscale_tkn_", "pscale_pw_"], UrlSafe, 32))
            .or_else(|| marked(&["pul-"], Hex, 40)),
        b'r' => marked(&["rk_live_", "rk_test_"], Alphanumeric, 16)
            .or_else(|| marked(&["rubygems_"], Hex, 48))
            .or_else(|| marked(&["r8_"], Alphanumeric, 36)), // Replicate
        b's' => {
            marked(&["sk-ant-", "sk-proj-", "sk-svcacct-", "sk-admin-", "sk-or-v1-"], UrlSafe, 24)
                .or_else(|| plain(&["sk-"], UrlSafe, 20))
                .or_else(|| marked(&["sk_live_", "sk_test_"], Alphanumeric, 16)) // Stripe
                .or_else(|| marked(&["sqt_"], Hex, 64)) // seqthink's own
                .or_else(|| marked(&["shpat_", "shpss_", "shpca_", "shppa_", "sbp_"], Hex, 32))
                .or_else(|| {
                    plain(&["sq0atp-", "sq0csp-", "sb_secret_", "sntrys_", "sntryu_"], UrlSafe, 22)
                })
        }
        b't' => plain(&["tskey-", "tvly-"], UrlSafe, 24), // Tailscale, Tavily
        b'w' => marked(&["whsec_"], Alphanumeric, 24),
        b'x' => {
            marked(&["xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xoxe-", "xapp-"], UrlSafe, 20)
                .or_else(|| marked(&["xai-"], Alphanumeric, 40))
        }
        b'y' => marked(&["ya29."], Dotted, 30), // Google OAuth
        _ => None,
    }
}

/// Every character of every token, base64 included.
fn is_token(byte: u8) -> bool {
    static TABLE: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0);
        while byte < 128 {
            table[byte as usize] =
                is_url_safe(byte) || matches!(byte, b'.' | b'+' | b'/' | b'=' | b'~');
            byte += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}

pub fn find(text: &[u8], spans: &mut Spans) {
    // Looks back from where the shortest run would end, and so skips most bytes of prose.
    let mut start = 0;
    while let Some(window) = text.get(start..start + SHORTEST) {
        if let Some(gap) = window.iter().rposition(|&byte| !is_token(byte)) {
            start += gap + 1;
            continue;
        }
        let end = start + span(&text[start..], is_token);
        spans.extend(webhook_or_bot_token(&text[..end], start));
        find_prefixed(&text[..end], start, spans);
        find_jwts(&text[..end], start, spans);
        start = end;
    }
}

/// The secret in the run of token characters that goes from `start` to the end of `text`.
fn webhook_or_bot_token(text: &[u8], start: usize) -> Option<Range<usize>> {
    let run = &text[start..];
    let (skipped, secret) = match WEBHOOKS.iter().find(|it| run.starts_with(it.as_bytes())) {
        Some(address) => (address.len(), run.rsplit(|&byte| byte == b'/').next()?),
        // A Telegram bot's token follows its number and a colon.
        None => {
            let number = text[..start].strip_suffix(b":")?.iter().rev().take(11);
            let digits = number.take_while(|it| it.is_ascii_digit()).count();
            let is_token = (8..=10).contains(&digits) && run.starts_with(b"AA") && run.len() >= 34;
            is_token.then_some((0, run))?
        }
    };
    let end = text.iter().rposition(|&byte| byte != b'.')? + 1;
    (secret.len() >= 20 && !is_placeholder(secret)).then_some(start + skipped..end)
}

/// A token follows punctuation, or an escape such as `\n` or `%3D`.
fn may_start_at(text: &[u8], at: usize) -> bool {
    match text[..at] {
        [] | [.., b'\\', b'n' | b'r' | b't'] | [.., b'%', b'0'..=b'7', _] => true,
        [.., before] => !before.is_ascii_alphanumeric(),
    }
}

fn find_prefixed(text: &[u8], mut at: usize, spans: &mut Spans) {
    while at + SHORTEST <= text.len() {
        let length = may_start_at(text, at).then(|| token_length(&text[at..])).flatten();
        spans.extend(length.map(|length| at..at + length));
        at += length.unwrap_or(1);
    }
}

fn token_length(text: &[u8]) -> Option<usize> {
    let (prefix, format) = format_at(text)?;
    let rest = &text[prefix..];
    let is_body = |byte: u8| match format.body {
        Body::Alphanumeric | Body::Capitals => byte.is_ascii_alphanumeric(),
        Body::Hex => byte.is_ascii_hexdigit(),
        Body::UrlSafe => is_url_safe(byte),
        Body::Dotted => is_url_safe(byte) || byte == b'.',
    };
    let head = &rest[..span(head(rest, JUDGED_BYTES), is_body)];
    let fits = match format.body {
        Body::Capitals => head.len() == format.least && !head.iter().any(u8::is_ascii_lowercase),
        _ => head.len() >= format.least,
    };
    // Words joined by hyphens make a name, whatever they begin with.
    let is_name = || parts(head).all(is_word_or_number);
    if !fits || is_name() || format.is_plain && !looks_random(head) || is_placeholder(head) {
        return None;
    }
    let body = &rest[..span(rest, is_body)];
    Some(prefix + body.iter().rposition(|&byte| byte != b'.')? + 1)
}

fn is_word_or_number(part: &[u8]) -> bool {
    part.len() < 16 && part.iter().all(u8::is_ascii_lowercase)
        || part.len() < 5 && part.iter().all(u8::is_ascii_digit)
}

/// Three parts with dots between, of which the first two are JSON objects in base64.
fn find_jwts(text: &[u8], from: usize, spans: &mut Spans) {
    const OBJECT: &[u8] = b"eyJ";
    for dot in memchr::memchr_iter(b'.', &text[from..]).map(|dot| from + dot) {
        if !text[dot + 1..].starts_with(OBJECT) {
            continue;
        }
        let header = dot - text[..dot].iter().rev().take_while(|&&it| is_url_safe(it)).count();
        let start = (header..dot).find(|&at| text[at..].starts_with(OBJECT));
        let claims_end = dot + 1 + span(&text[dot + 1..], is_url_safe);
        let signature = text[claims_end..].strip_prefix(b".").map_or(0, |it| span(it, is_url_safe));
        spans.extend(
            start.filter(|_| signature >= 10).map(|start| start..claims_end + 1 + signature),
        );
    }
}
