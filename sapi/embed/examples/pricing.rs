//! A shop whose prices are worked out by PHP: `cargo run -p phpr-embed --example pricing`.

use phpr_embed::{Engine, Error, Value};

mod stock {
    use phpr_embed::extension::*;

    pub static EXTENSION: Extension =
        Extension { name: "stock", functions: functions![unit_price], ..Extension::EMPTY };

    #[php_function]
    fn unit_price(vm: &mut Vm, item: &[u8]) -> Result<i64> {
        match item {
            b"bolt" => Ok(12),
            b"nut" => Ok(5),
            _ => Err(vm.argument_error(1, "must be in stock")),
        }
    }
}

const RULES: &str = r#"
    function total(array $order): int {
        $sum = 0;
        foreach ($order as $item => $count) {
            $sum += unit_price($item) * $count;
        }
        echo "Before the discount: $sum\n";
        return intdiv($sum * (100 - (int) getenv('DISCOUNT')), 100);
    }
"#;

fn main() -> Result<(), Error> {
    let mut engine = Engine::builder()
        .output(|bytes| print!("[php] {}", String::from_utf8_lossy(bytes)))
        .ini("memory_limit", "16M")
        .env("DISCOUNT", "10")
        .extension(&stock::EXTENSION)
        .start()?;
    for order in [[("bolt", 10), ("nut", 20)], [("bolt", 1), ("washer", 1)]] {
        let mut request = engine.request();
        request.eval(RULES)?;
        let order = request.array(order.map(|(item, count)| (item.into(), Value::Int(count))))?;
        match request.call("total", &[order]) {
            Ok(total) => println!("To pay: {total:?}"),
            Err(Error::Exception(thrown)) => println!("Refused: {}", thrown.description.lines().next().unwrap_or("")),
            Err(error) => return Err(error),
        }
    }
    Ok(())
}
