// What the build makes of the lessons and the docs.

export interface Lesson {
  title: string;
  summary: string;
  /** Of the students' copy, from the app's folder. */
  address: string;
  solutionsAddress: string;
}

export interface ManualPage {
  /** Its name in a link. */
  name: string;
  /** Its file in the repository, from which its links lead. A generated page has none. */
  path?: string;
  title: string;
  markdown: string;
}
