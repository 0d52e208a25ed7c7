use std::fs;

use crate::store::{Problems, Store};

const COLUMNS: &str = r#"
    fields = { price.type = "money", allergens.type = "list" }
    [[tables]]
    file = "table.csv"
    columns = { name = "Item Name", variant = "Size", price = "Price", allergens = "Allergens" }
"#;
const CLEAN: &str = "Item Name,Size,Price,Allergens\nCrème Tart,,1250.00,\"milk, egg\"\nCider,small,3.50,none\nCider,large,4.75,\n";

fn load(toml: &str, table: impl AsRef<[u8]>) -> Result<Store, Problems> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("store.toml"), toml).unwrap();
    fs::write(
        folder.path().join(if toml.contains("xlsx") { "table.xlsx" } else { "table.csv" }),
        table,
    )
    .unwrap();
    Store::load(folder.path())
}

fn facts(store: &Store) -> Vec<String> {
    let value = |fact: crate::store::Fact| {
        store.value(fact.subject, fact.field).unwrap().shown(store.style(fact.field))
    };
    store.facts().map(|fact| format!("{} {}", store.id(fact), value(fact))).collect()
}

fn preset(format: &str, table: &str) -> Store {
    load(&format!("[[tables]]\nfile = 'table.csv'\nformat = '{format}'"), table).unwrap()
}

#[test]
fn each_everyday_variation_gives_the_same_store() {
    let expected = facts(&load(COLUMNS, CLEAN).unwrap());
    assert_eq!(
        expected[..4],
        [
            "creme_tart.price $1,250.00",
            "creme_tart.allergens milk and egg",
            "cider.small.price $3.50",
            "cider.large.price $4.75"
        ]
    );
    assert_eq!(expected.len(), 5, "an empty cell is unknown, and not an empty list");
    let utf16: Vec<u8> =
        format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let variations = [
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")),
        CLEAN.replace(',', "\t").replace("\t egg", ", egg"),
        "sep=;\nItem Name;Size;Price;Allergens\nCrème Tart;;1.250;milk, egg\nCider;small;3,5;none\nCider;large;4,75;\n".to_owned(),
        format!("Winter menu\n,,,\n\n{}", CLEAN.replace("Item Name,Size", " ITEM_NAME ,size")),
        CLEAN.replace("\nCider,small", "\n,,,\nItem Name,Size,Price,Allergens\n Cider ,small"),
        CLEAN.replace("1250.00", "\"$1,250\"").replace("4.75,", "4.75,N/A").replace("Crème", "Cre\u{300}me"),
        CLEAN.replace("1250.00", "1.25E+03") + "Total,,1258.25,\n",
        CLEAN.replace("Crème Tart", "CRÈME TART").trim_end().to_owned(),
    ];
    for table in variations.map(String::into_bytes).into_iter().chain([utf16]) {
        assert_eq!(
            facts(&load(COLUMNS, &table).unwrap()),
            expected,
            "{}",
            String::from_utf8_lossy(&table)
        );
    }
    assert_eq!(
        facts(
            &load(
                &COLUMNS.replace("csv", "xlsx"),
                include_bytes!("../../../tests/fixtures/menu.xlsx")
            )
            .unwrap()
        ),
        expected
    );
}

#[test]
fn a_doubtful_table_is_refused_with_its_line_and_its_cause() {
    let doubtful = [
        (CLEAN.replace("\"milk, egg\"", "milk, egg"), "table.csv:2: the row has 5 cells"),
        (CLEAN.replace("Cider,small,3.50", "Cider,3.50"), "table.csv:3: the row has 3 cells"),
        (CLEAN.replace("none", "\"none"), "table.csv:3: a quote is opened"),
        (CLEAN.replace("large", "small"), "table.csv:4: `Cider` is also on line 3"),
        (CLEAN.replace("Cider,large", "\n,large"), "table.csv:5: the row has no name"),
        (CLEAN.replace("Price", "Prise"), "did you mean `Prise`"),
        (CLEAN.replace("3.50", "ask"), "table.csv:3: Price: "),
        (
            "Item Name;Size;Price;Allergens\nTart;;1,250;\n".to_owned(),
            "could be thousands or a fraction",
        ),
        ("Item Name,Size,Price,Allergens\n".to_owned(), "no rows"),
    ];
    for (table, cause) in doubtful {
        let error = load(COLUMNS, &table).unwrap_err().to_string();
        assert!(error.contains(cause), "{cause} is not in: {error}");
    }
    assert!(
        load(COLUMNS, b"Item Name,Size,Price,Allergens\nCr\xe8me,,1,\n")
            .unwrap_err()
            .to_string()
            .contains("save the file as UTF-8")
    );
}

#[test]
fn a_total_is_never_filled_down_into_a_variant() {
    let table =
        "Note,Item Name,Size,Price,Allergens\n,Cider,small,3.50,\n,,large,4.75,\nTotal:,,,8.25,\n";
    let store = load(&format!("{COLUMNS}fill_down = ['Item Name']"), table).unwrap();
    assert_eq!(facts(&store), ["cider.small.price $3.50", "cider.large.price $4.75"]);
}

#[test]
fn a_list_that_is_typed_two_ways_is_one_fact() {
    let table = "Item Name,Size,Price,Allergens\nTart,small,,milk\nTart,large,,Milk.\n";
    assert_eq!(facts(&load(COLUMNS, table).unwrap()), ["tart.allergens milk"]);
}

#[test]
fn a_column_of_dates_shows_whether_the_day_comes_first() {
    let toml = "fields.due.type = 'date'\ntables = [{ file = 'table.csv', columns = { name = 'Item', due = 'Due' } }]";
    let beside = |other: &str| load(toml, format!("Item,Due\nBeans,03/04/2027\nPeas,{other}\n"));
    assert_eq!(facts(&beside("25/04/2027").unwrap())[0], "beans.due April 3, 2027");
    assert_eq!(facts(&beside("4/25/2027").unwrap())[0], "beans.due March 4, 2027");
    assert!(beside("05/05/2027").unwrap_err().to_string().contains("is ambiguous"));
}

#[test]
fn a_column_of_expiry_dates_shows_its_order_too() {
    let toml = "fields.price.type = 'money'\ntables = [{ file = 'table.csv', columns = { name = 'Item', price = { from = 'Price', expires = 'Until' } } }]";
    let store = load(toml, "Item,Price,Until\nBeans,2,03/04/2999\nPeas,3,25/04/2001\n").unwrap();
    assert_eq!(facts(&store), ["beans.price $2.00"]);
}

#[test]
fn a_row_without_a_variant_is_not_lost_beside_one_with() {
    let store =
        load(COLUMNS, "Item Name,Size,Price,Allergens\nCider,,3.50,\nCider,large,4.75,\n").unwrap();
    assert_eq!(facts(&store), ["cider.regular.price $3.50", "cider.large.price $4.75"]);
}

#[test]
fn an_item_overrides_its_table() {
    let store = load(
        &format!("{COLUMNS}[items.cider]\nallergens = ['sulphites']\nvariants.large.price = 5"),
        CLEAN,
    )
    .unwrap();
    assert_eq!(
        facts(&store)[2..],
        ["cider.small.price $3.50", "cider.large.price $5.00", "cider.allergens sulphites"]
    );
}

#[test]
fn a_shopify_export_loads_as_it_comes() {
    let store = preset(
        "shopify",
        "Handle,Title,Body (HTML),Vendor,Option1 Value,Option2 Value,Variant Inventory Tracker,Variant Inventory Qty,Variant Price,Cost per item,Status\n\
         bell,BRASS BELL,<p>Loud &amp; clear.</p><p>Now only $5!</p>,,Default Title,,shopify,-2,9.5,3.00,active\n\
         bell,,,,,,,,,,\n\
         cap,Cap,,,Small,Red,,0,12.00,4.00,active\n\
         cap,,,,Large,Red,,0,0.00,4.00,\n\
         horn,Horn,,,Default Title,,shopify,4,20.00,8.00,draft\n\
         horn,,,,Large,,shopify,4,25.00,8.00,\n\
         pump-a,Pump,,Swift,Default Title,,,,30.00,,active\n\
         pump-b,Pump,,Gale,Default Title,,,,45.00,,active\n",
    );
    let expected = [
        "brass_bell.price $9.50",
        "brass_bell.in_stock no",
        "brass_bell.description Loud & clear.",
        "cap.small_red.price $12.00",
        "swift_pump.price $30.00",
        "swift_pump.brand Swift",
        "gale_pump.price $45.00",
        "gale_pump.brand Gale",
    ];
    assert_eq!(facts(&store), expected);
    assert!(
        store.notes()[0]
            .to_string()
            .ends_with("table.csv:6: this row is left out, like 1 more: Status is `draft`")
    );
}

#[test]
fn a_woocommerce_export_loads_as_it_comes() {
    let store = preset(
        "woocommerce",
        "ID,SKU,Name,Published,Visibility in catalog,Date sale price starts,Date sale price ends,In stock?,Sale price,Regular price,Parent,Attribute 1 value(s)\n\
         2,sock-g,Sock - Grey,1,visible,,,0,,6,sock,Grey\n\
         1,sock,Sock,1,visible,,,1,,,,\"Grey, Blue\"\n\
         3,sock-b,Sock - Blue,1,visible,2001-01-01 0:00:00,2999-01-01 23:59:59,1,4,7,id:1,Blue\n\
         4,,Nuts &amp; Bolts,1,visible,2001-01-01 0:00:00,2001-02-01 23:59:59,backorder,1,2,,Steel\n\
         5,vest,Vest,1,hidden,,,1,,,,Small\n\
         6,,Vest - Small,1,visible,,,1,,30,vest,Small\n",
    );
    let expected = [
        "sock.grey.price $6.00",
        "sock.blue.price $4.00",
        "sock.grey.in_stock no",
        "sock.blue.in_stock yes",
        "nuts_bolts.price $2.00",
    ];
    assert_eq!(facts(&store), expected);
}

#[test]
fn a_square_export_loads_as_it_comes() {
    let store = preset(
        "square",
        ",,,,,\nToken,Item Name,Variation Name,Price,Archived,Current Quantity Main Street\n\
         A,Chai,Regular,3.2,N,\nB,Chai,Large,$4.10,N,\nC,Platter,Regular,variable,N,2\nD,Eggnog,Regular,5,Y,\n",
    );
    assert_eq!(
        facts(&store),
        ["chai.regular.price $3.20", "chai.large.price $4.10", "platter.in_stock yes"]
    );
}
