//! Prints the least point of P-256 with x above 0, and 1000 times that point.

use p256_kernel::multiply;

fn main() {
    let mut point = [0; 33];
    point[0] = 2;
    let product = loop {
        point[32] += 1;
        if let Ok(product) = multiply(&point, &1000u16.to_be_bytes()) {
            break product;
        }
    };
    for bytes in [point, product] {
        println!("{}", bytes.map(|byte| format!("{byte:02x}")).concat());
    }
}
