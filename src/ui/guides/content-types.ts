// The types of the lessons and manual pages that the build generates.

export interface Lesson {
  title: string;
  summary: string;
  editions: Edition[];
}

/** A lesson in one language. */
export interface Edition {
  language: string;
  /** The path of the students' copy, relative to the app's folder. */
  address: string;
  solutionsAddress: string;
}

export interface ManualPage {
  /** The page's name in a `#manual=` link. */
  name: string;
  /** The page's file in the repository, against which its links resolve. Absent for a generated page. */
  path?: string;
  title: string;
  markdown: string;
}
