//! How a store is named. Nothing here connects.

use seqthink_store::Location;

#[test]
fn a_url_is_shown_without_its_password() {
    for (text, shown) in [
        ("postgres://ann:hunter2@db/shop", "postgres://ann@db:5432/shop"),
        (" postgresql://ann:hunter2%40%3F@db:6/shop\r\n", "postgres://ann@db:6/shop"),
        ("postgres://ann:hun/ter2#:@db/shop?sslmode=disable", "postgres://ann@db:5432/shop"),
        (
            "postgres://[::1],b:7/shop?user=ann&password=hunter2",
            "postgres://ann@[::1]:5432,b:7/shop",
        ),
        ("postgres://db/shop?port=5544&gssencmode=prefer", "postgres://db:5544/shop"),
        ("postgres://db:1/a?host=b,c&dbname=shop&port=2,", "postgres://b:2,c:5432/shop"),
        ("postgres:///shop?hostaddr=::1&client_encoding=utf8", "postgres://[::1]:5432/shop"),
    ] {
        let location: Location = text.parse().unwrap();
        assert_eq!(location.to_string(), shown);
        assert_eq!(format!("{location:?}"), format!("Postgres({shown})"));
    }
}

#[test]
fn a_bad_url_is_refused_by_its_cause_and_without_its_password() {
    for (text, cause) in [
        ("postgres://ann:a@hunter2@db/shop", "write @ as %40"),
        ("postgres://ann:a?hunter2@db/shop", "? as %3F"),
        ("postgres://db:5432/shop?password=a@hunter2", "write @ as %40"),
        ("postgres://db/shop?password=a&hunter2=b", "write & as %26"),
        ("postgres://ann:hunter2/shop", "`port`"),
        ("postgres://ann:hunter2@/shop", "names no host"),
        ("postgres://ann:hunter2@db/shop?colour=red", "unknown option `colour`"),
        ("postgres://ann:hunter2@db/shop?sslmode=verify", "verify-ca or verify-full"),
        ("postgres://ann:hunter2@db/shop?sslmode=verify-ca", "needs sslrootcert"),
        (
            "postgres://ann:hunter2@db/?sslmode=require&sslrootcert=system",
            "needs sslmode=verify-full",
        ),
        ("postgres://ann:hunter2@db/shop?sslcert=a.pem", "go together"),
        ("postgres://ann:hunter2@db/shop?statement_timeout=0", "milliseconds"),
        ("postgres://ann:hunter2@db/shop?port=1,2", "a value for every host"),
        ("postgres://ann:hunter2@db/shop?gssencmode=require", "only be disable or prefer"),
        ("postgres://ann:hunter2@db/shop?ssl_min_protocol_version=TLSv1.3", "can only be"),
        ("postgres://ann:hunter2@db/shop?sslcrl=revoked.pem", "unknown option `sslcrl`"),
        ("postgres://ann:hunter2@db/shop?require_auth=md5,!none", "before all or before none"),
        ("postgres:/ann:hunter2@db/shop", "a postgres:// URL"),
        ("host=db user=ann password=hunter2", "a postgres:// URL"),
        ("mysql://ann:hunter2@db/shop", "not a mysql:// URL"),
        ("ann:hunter2@postgres://db/shop", "a postgres:// URL"),
    ] {
        let error = text.parse::<Location>().unwrap_err();
        assert!(error.contains(cause) && !error.contains("hunter2"), "{text}: {error}");
    }
}

#[test]
fn no_password_shows_whatever_it_holds() {
    let mut rng = fastrand::Rng::with_seed(5);
    let marks: Vec<_> = "@?/:#&=%[], \\'é0".chars().collect();
    for _ in 0..2000 {
        let password: String =
            (0..3).map(|_| format!("{}zq", marks[rng.usize(..marks.len())])).collect();
        for text in [
            format!("postgres://ann:{password}@db/shop"),
            format!("postgres://db:1/shop?password={password}"),
        ] {
            let shown = format!("{:?}", text.parse::<Location>());
            assert!(!shown.contains("zq"), "{text}: {shown}");
        }
    }
}
