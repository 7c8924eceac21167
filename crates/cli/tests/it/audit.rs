use crate::site::{Run, Site, says, text};

#[test]
fn an_export_verifies_with_no_server_until_it_is_touched() {
    let site = Site::start();
    let id = site.submit(&site.agent("billing", "rules = []"), r#"{"tool": "pay", "title": "=1+1"}"#);
    site.sayso(&format!("reject {id} '@home, \"now\"'")).prints();
    let head = text(&site.sayso("audit list --limit 1").json()["entries"][0]["hash"]);
    site.home.write("record.jsonl", site.sayso("audit export").prints());
    site.sayso("audit export --output record.csv").prints();
    says(&site.sayso("audit report --from 2020-01-01 --to 2999-12-31").prints(), ",'=1+1,");
    assert_eq!(site.sayso("audit report --to 2020-01-01").prints().lines().count(), 1);

    for name in ["record.jsonl", "record.csv"] {
        let verify = || site.home.sayso(&format!("audit verify {name} --head {head}"));
        says(&verify().prints(), "are intact");
        let whole = site.home.read(name);
        site.home.write(name, whole.replace("request.rejected", "request.approved"));
        says(&verify().fails(), "was changed");
        assert_eq!(verify().output().unwrap().status.code(), Some(1));
        site.home.write(name, whole.trim_end().rsplit_once('\n').unwrap().0);
        says(&verify().fails(), "cut off");
    }
}
