//! Collections, formatting, trait objects and wide arithmetic.

use std::any::Any;
use std::collections::{BTreeMap, BinaryHeap, HashMap, HashSet, VecDeque};
use std::fmt::{self, Debug, Display, Write};
use std::hint::black_box;
use std::rc::Rc;

trait Shape: Debug + Any {
    fn area(&self) -> f64;
}

#[derive(Debug)]
struct Circle(f32);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Rectangle {
    width: u16,
    height: i64,
}

impl Shape for Circle {
    fn area(&self) -> f64 {
        f64::from(self.0).powi(2) * std::f64::consts::PI
    }
}

impl Shape for Rectangle {
    fn area(&self) -> f64 {
        f64::from(self.width) * self.height as f64
    }
}

enum Expression {
    Number(i128),
    Product(Rc<Expression>, Rc<Expression>),
    Apply(&'static str, Box<dyn Fn(i128) -> Option<i128>>, Box<Expression>),
}

impl Expression {
    fn value(&self) -> Result<i128, String> {
        match self {
            Self::Number(number) => Ok(*number),
            Self::Product(x, y) => x.value()?.checked_mul(y.value()?).ok_or("overflow".into()),
            Self::Apply(name, apply, x) => apply(x.value()?).ok_or(format!("{name} failed")),
        }
    }
}

impl Display for Expression {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Number(number) => write!(f, "{number:+}"),
            Self::Product(x, y) => write!(f, "({x} * {y})"),
            Self::Apply(name, _, x) => write!(f, "{name}{x}"),
        }
    }
}

fn numbers() -> impl Iterator<Item = u128> {
    let next = |x: &u128| Some(x.wrapping_mul(0x2360_ed05_1fc6_5da4_4385_df64_9fcc_f645) | 1);
    std::iter::successors(Some(black_box(7)), next).map(|x| x.rotate_left(x as u32 >> 9))
}

fn collections() {
    let mut counts = HashMap::<String, Vec<u8>>::new();
    for number in numbers().take(3000) {
        counts.entry(format!("{:03x}", number % 701)).or_default().push((number >> 70) as u8);
    }
    counts.retain(|_, bytes| bytes.len() > 8);
    let ordered: BTreeMap<_, _> = counts.into_iter().collect();
    println!("{ordered:?}");

    let rectangle = |x: u128| Rectangle { width: x as u16 % 9, height: (x >> 90) as i64 % 7 - 3 };
    let unique: HashSet<_> = numbers().take(200).map(rectangle).collect();
    let mut queue: VecDeque<_> = BinaryHeap::from_iter(unique).into_sorted_vec().into();
    queue.rotate_left(11);
    println!("{} {:#?}", queue.len(), queue.range(..2));

    let mut floats: Vec<f64> = numbers().take(500).map(|x| x as i128 as f64 / 1e30).collect();
    floats.sort_by(f64::total_cmp);
    println!("{:e} {:>14.3} {:?}", floats[0], floats[250], floats[499] as f32);
    let sums = floats.iter().fold((0i32, 0u8), |(x, y), &float| {
        (x.saturating_add(float as i32), y.wrapping_add(float.abs().sqrt().round() as u8))
    });
    println!("{sums:?}");
}

fn wide_arithmetic() {
    for (x, y) in numbers().zip(numbers().skip(3)).take(12) {
        let (y, signed) = (y >> (x % 120), x as i128);
        println!("{x:#034x} {} {} {:?}", x / y, signed.rem_euclid(y as i128), x.overflowing_mul(y));
        println!("{} {} {}", signed.saturating_mul(y as i128), y.saturating_sub(x >> 9), x.isqrt());
        println!("{:o} {} {} {:?}", y.reverse_bits(), y.ilog10(), x.count_ones(), x.cmp(&y));
        println!("{} {:?}", (y as f32 * 1.5) as u128, y.to_string().parse::<u64>());
    }
}

fn objects() {
    let shapes: Vec<Box<dyn Shape>> =
        vec![Box::new(Circle(1.5)), Box::new(Rectangle { width: 3, height: -4 })];
    for shape in black_box(&shapes) {
        let is_round = (&**shape as &dyn Any).is::<Circle>();
        println!("{shape:?} {:08.3} {is_round} {}", shape.area(), size_of_val(&**shape));
    }
    let mut tree = Rc::new(Expression::Number(-1 << 20));
    for divisor in [3, 0, 1] {
        let square = Box::new(Expression::Product(tree.clone(), tree));
        tree = Expression::Apply("divide", Box::new(move |x| x.checked_div(divisor)), square).into();
        println!("{:?} {tree}", tree.value());
    }
    let mut text = String::new();
    for (index, word) in "Größe, ΣΟΦΌΣ and 大小".split([' ', ',']).enumerate() {
        write!(text, "{index}:{:*^9}{:?}", word.to_uppercase(), word.chars().rev().max()).unwrap();
    }
    println!("{text}");
}

fn main() {
    collections();
    wide_arithmetic();
    objects();
}
