//! Content models, for schemas and DTDs, matched a child at a time by taking derivatives.

use std::rc::Rc;

/// What may still come. `T` describes one element.
pub enum Model<T> {
    One(T),
    Sequence(Vec<Rc<Self>>),
    /// With no choices it matches nothing at all.
    Choice(Vec<Rc<Self>>),
    /// Each of them, in any order.
    All(Vec<Rc<Self>>),
    /// From the first count to the second; no second is no limit.
    Repeat(Rc<Self>, u32, Option<u32>),
}

/// The parts that remain, the next one last.
type Remainder<T> = Vec<Rc<Model<T>>>;

impl<T> Model<T> {
    fn can_be_empty(&self) -> bool {
        match self {
            Self::One(_) => false,
            Self::Sequence(parts) | Self::All(parts) => parts.iter().all(|part| part.can_be_empty()),
            Self::Choice(parts) => parts.iter().any(|part| part.can_be_empty()),
            Self::Repeat(part, least, _) => *least == 0 || part.can_be_empty(),
        }
    }

    /// Models that taking derivatives made are compared by what they were made of.
    fn is_same(left: &Rc<Self>, right: &Rc<Self>) -> bool {
        match (&**left, &**right) {
            (Self::Repeat(left, a, b), Self::Repeat(right, c, d)) => Rc::ptr_eq(left, right) && (a, b) == (c, d),
            _ => Rc::ptr_eq(left, right),
        }
    }

    /// Offers each element that can come first. `take` gets what remains after those that it `accepts`.
    fn open(&self, rest: &[Rc<Self>], accepts: &mut dyn FnMut(&T) -> bool, take: &mut dyn FnMut(Remainder<T>)) {
        let then = |more: &mut dyn Iterator<Item = Rc<Self>>| rest.iter().cloned().chain(more).collect::<Vec<_>>();
        match self {
            Self::One(term) if accepts(term) => take(rest.into()),
            Self::One(_) | Self::Repeat(_, _, Some(0)) => {}
            Self::Choice(parts) => parts.iter().for_each(|part| part.open(rest, accepts, take)),
            Self::Sequence(parts) => {
                for (index, part) in parts.iter().enumerate() {
                    part.open(&then(&mut parts[index + 1..].iter().rev().cloned()), accepts, take);
                    if !part.can_be_empty() {
                        break;
                    }
                }
            }
            Self::All(parts) => {
                for (index, part) in parts.iter().enumerate() {
                    let others = Self::All([&parts[..index], &parts[index + 1..]].concat());
                    part.open(&then(&mut [Rc::new(others)].into_iter()), accepts, take);
                }
            }
            Self::Repeat(part, least, most) => {
                let again = Self::Repeat(part.clone(), least.saturating_sub(1), most.map(|most| most - 1));
                part.open(&then(&mut [Rc::new(again)].into_iter()), accepts, take);
            }
        }
    }
}

/// Every way in which the children so far fit a model.
pub struct Progress<T>(Vec<Remainder<T>>);

impl<T: Clone> Progress<T> {
    pub fn new(model: &Rc<Model<T>>) -> Self {
        Self(vec![vec![model.clone()]])
    }

    fn open(&self, accepts: &mut dyn FnMut(&T) -> bool, take: &mut dyn FnMut(Remainder<T>)) {
        for remainder in &self.0 {
            for (index, part) in remainder.iter().enumerate().rev() {
                part.open(&remainder[..index], accepts, take);
                if !part.can_be_empty() {
                    break;
                }
            }
        }
    }

    /// The first term that fits the next child. With none, nothing changes.
    pub fn advance(&mut self, fits: impl Fn(&T) -> bool) -> Option<T> {
        // Only nested counted repetitions come near this.
        const MOST_WAYS: usize = 256;
        let (mut found, mut ways) = (None, Vec::<Remainder<T>>::new());
        let mut accepts = |term: &T| fits(term).then(|| found.get_or_insert_with(|| term.clone())).is_some();
        self.open(&mut accepts, &mut |way| {
            let is_same = |known: &Remainder<T>| {
                known.len() == way.len() && known.iter().zip(&way).all(|(a, b)| Model::is_same(a, b))
            };
            if ways.len() < MOST_WAYS && !ways.iter().any(is_same) {
                ways.push(way);
            }
        });
        found.inspect(|_| self.0 = ways)
    }

    pub fn expected(&self) -> Vec<T> {
        let mut terms = Vec::new();
        let mut note = |term: &T| {
            terms.push(term.clone());
            false
        };
        self.open(&mut note, &mut drop);
        terms
    }

    pub fn can_end(&self) -> bool {
        self.0.iter().any(|remainder| remainder.iter().all(|part| part.can_be_empty()))
    }
}
