use super::*;

fn parse(kind: Kind, cell: &str) -> Result<Value, ParseError> {
    Value::parse(kind, cell, Style::default())
}

#[test]
fn cells_are_read_as_people_save_them() {
    for (kind, cell, shown) in [
        (Kind::Money, "$4.25", "$4.25"),
        (Kind::Money, "1,250.00", "$1,250.00"),
        (Kind::Money, "1.250,5", "$1,250.50"),
        (Kind::Money, "1 250", "$1,250.00"),
        (Kind::Money, ".5", "$0.50"),
        (Kind::Money, "4,50", "$4.50"),
        (Kind::Money, "US$ 3", "$3.00"),
        (Kind::Money, "-$2 USD", "-$2.00"),
        (Kind::Money, "0.125", "$0.125"),
        (Kind::Number, "1987", "1987"),
        (Kind::Number, "12,500", "12,500"),
        (Kind::Number, "-18.0", "-18"),
        (Kind::Time, "7 AM", "7 AM"),
        (Kind::Time, "17:40:00", "5:40 PM"),
        (Kind::Time, "12:05 a.m.", "12:05 AM"),
        (Kind::Time, "Noon", "12 PM"),
        (Kind::Date, "2027-03-11", "March 11, 2027"),
        (Kind::Date, "25/12/2026", "December 25, 2026"),
        (Kind::Date, "Friday, Sept 3rd, 2027", "September 3, 2027"),
        (Kind::Phone, "'+44 20 7946 0958", "+44 20 7946 0958"),
        (Kind::Flag, "TRUE", "yes"),
        (Kind::List, "None", "none"),
        (Kind::List, "milk, soy, and egg", "milk, soy and egg"),
    ] {
        assert_eq!(parse(kind, cell).unwrap().shown(Style::default()), shown);
    }
}

#[test]
fn a_doubtful_cell_is_refused_with_its_fix() {
    for (kind, cell, fix) in [
        (Kind::Money, "1.250", "write 1250"),
        (Kind::Money, "€4", "currency = \"EUR\""),
        (Kind::Money, "4-5", "write it as 4.50"),
        (Kind::Money, "12,34,5", "write it as 4.50"),
        (Kind::Number, "5 kg", "set the field's unit"),
        (Kind::Date, "01/02/2024", "2024-01-02 for January 2, 2024, or 2024-02-01"),
        (Kind::Date, "2027-02-30", "not a date"),
        (Kind::Time, "7", "7 AM or 7 PM"),
        (Kind::Time, "17:00 AM", "not a time"),
        (Kind::Code, "1.23E+11", "format the column as text"),
        (Kind::Flag, "maybe", "yes or no"),
        (Kind::List, "n/a", "write none"),
    ] {
        let error = parse(kind, cell).unwrap_err().to_string();
        assert!(error.contains(fix), "{error}");
    }
}

#[test]
fn the_type_decides_the_reading() {
    for (kind, cell, unit, spoken) in [
        (Kind::Money, "35", None, "thirty-five dollars"),
        (Kind::Money, "1.01", None, "one dollar and one cent"),
        (Kind::Money, "0.75", Some("/lb"), "seventy-five cents per pound"),
        (Kind::Number, "3.11", None, "three point one one"),
        (Kind::Date, "2027-03-11", None, "March eleventh, twenty twenty-seven"),
        (Kind::Code, "02139", None, "zero two one three nine"),
        (Kind::Number, "-18", Some("°C"), "minus eighteen degrees Celsius"),
        (Kind::Number, "7 kWh", Some("kWh"), "seven kilowatt hours"),
        (Kind::Number, "1", Some("kg"), "one kilogram"),
        (Kind::Number, "1", Some("bedrooms"), "one bedroom"),
        (Kind::Time, "09:05", None, "nine oh five AM"),
        (Kind::Phone, "555-0147 x2", None, "five five five, zero one four seven, extension two"),
    ] {
        let style = Style { unit, ..Style::default() };
        assert_eq!(Value::parse(kind, cell, style).unwrap().spoken(style), spoken);
    }
}

#[test]
fn free_text_is_spelled_out() {
    for (text, spoken) in [
        (
            "$35 since 1987, in 02139.",
            "thirty-five dollars since nineteen eighty-seven, in zero two one three nine.",
        ),
        ("Kept at -18°C.", "Kept at minus eighteen degrees Celsius."),
        ("7 kWh, 1 kg", "seven kilowatt hours, one kilogram"),
        ("Open 9am-5:30pm.", "Open nine AM to five thirty PM."),
        ("From 9 a.m. daily, to 6 p.m.", "From nine AM daily, to six PM."),
        ("Dial 911 or 555-0199.", "Dial nine one one or five five five, zero one nine nine."),
        ("$5-$10, or €4,50", "five dollars to ten dollars, or four euros and fifty cents"),
        ("Gate B12 on the 3rd floor", "Gate B twelve on the third floor"),
        (
            "10% off a 12-oz bag & 1/2 a cake",
            "ten percent off a twelve ounce bag and one half a cake",
        ),
        ("Due Mar 3, 2027", "Due March third, twenty twenty-seven"),
        ("Write to hi@example.com.", "Write to hi at example dot com."),
        ("5 in the morning", "five in the morning"),
    ] {
        assert_eq!(spell_out(text), spoken);
    }
}

#[test]
fn names_fold_to_plain_words() {
    assert_eq!(words("Joe’s Café-Crème & 2 Ñ"), ["joes", "cafe", "creme", "and", "2", "n"]);
    for (one, many) in [
        ("cookie", "cookies"),
        ("berry", "berries"),
        ("glass", "glasses"),
        ("quiche", "quiches"),
        ("pie", "pies"),
        ("tomato", "tomatoes"),
        ("shoe", "shoes"),
        ("tea", "teas"),
    ] {
        assert_eq!(singular(one), singular(many));
    }
}
