//! Whether a class is or descends from the one with a certain name, as one load for traces.
//!
//! Each name that traces ask about gets a number, and each class remembers its answers. They depend on nothing but the
//! class, so they hold in every request, whatever the name is bound to there.

use core::cell::Cell;

use super::{Class, Registry};

const QUESTIONS: usize = if cfg!(target_os = "none") { 0 } else { 128 };

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[repr(transparent)]
pub struct Question(pub usize);

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[repr(u8)]
pub enum Answer {
    Unknown,
    No,
    Yes,
}

/// By [`Question`].
#[repr(transparent)]
pub struct Answers([Cell<Answer>; QUESTIONS]);

impl Default for Answers {
    fn default() -> Self {
        Self([const { Cell::new(Answer::Unknown) }; QUESTIONS])
    }
}

impl Class {
    /// Whether it, an ancestor or an interface of it has this name of its own.
    pub fn descends_from_named(&self, name: &[u8]) -> bool {
        self.ancestors.iter().chain(&self.interfaces).any(|base| base.is_named(name))
    }

    /// `subject` is the class that [`Registry::question_about`] was given.
    pub fn answer(&self, question: Question, subject: &Class) -> Answer {
        let answer = if self.descends_from_named(subject.name()) { Answer::Yes } else { Answer::No };
        self.answers.0.get(question.0).into_iter().for_each(|known| known.set(answer));
        answer
    }
}

impl Registry {
    /// `None` once the numbers have run out.
    pub fn question_about(&mut self, subject: &'static Class) -> Option<Question> {
        let known = self.questions.iter().position(|asked| asked.is_named(subject.name()));
        let number = known.or((self.questions.len() != QUESTIONS).then_some(self.questions.len()))?;
        self.questions.extend(known.is_none().then_some(subject));
        Some(Question(number))
    }
}
